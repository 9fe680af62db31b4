import { randomBytes } from 'node:crypto';
import { serve } from '../../support/http.ts';
import { LOGIN, sessionOf, signedInPage } from '../../support/portal.ts';

export const CODE = '739104';

const passwordForm = (extra = '') => `<h1>Sign in</h1><form method="post" action="/login">
  <p><input name="user" aria-label="User"><p><input name="pass" type="password" aria-label="Password">
  ${extra}<p><button>Sign in</button></form>`;

const CAPTCHA = `<div class="g-recaptcha" data-sitekey="local" style="width:300px;height:70px">
  <label id="human"><input type="checkbox" onclick="this.form['g-recaptcha-response'].value = event.isTrusted ? 'solved' : ''">
  I'm not a robot</label><textarea name="g-recaptcha-response" hidden></textarea></div>`;

const codeForm = (error = '') => `<h1>Two-step verification</h1>${error}<p>Enter the code that we sent by SMS.</p>
  <form method="post" action="/code"><input name="code" autocomplete="one-time-code" aria-label="Verification code">
  <button>Verify</button></form>`;

const PASSKEY = `<h1>Use your passkey</h1><button onclick="ask()">Try again</button><script>
  const ask = () => navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).catch(() => {});
  ask();</script>`;

/** A site whose sign-in takes a person: a CAPTCHA beside the password, or a sent code or a passkey after it. */
export async function startGuardedSite(hurdle: 'captcha' | 'code' | 'passkey') {
  const sessions = new Set<string>();
  const halfway = new Set<string>();
  const counts = { passwords: 0, codes: 0 };
  const form = passwordForm(hurdle === 'captcha' ? CAPTCHA : '');
  const server = await serve((request, response) => {
    const fields = new URLSearchParams(request.body);
    const go = (location: string, into?: Set<string>) => {
      const id = randomBytes(16).toString('hex');
      into?.add(id);
      response.writeHead(303, { location, ...(into && { 'set-cookie': `sid=${id}; Path=/; HttpOnly` }) }).end();
    };
    switch (`${request.method} ${request.url}`) {
      case 'GET /favicon.ico':
        return response.writeHead(204).end();
      case 'GET /login':
        return response.end(form);
      case 'POST /login':
        counts.passwords++;
        if (fields.get('pass') !== LOGIN.password) return response.end(`<p role="alert">Incorrect password</p>${form}`);
        if (hurdle !== 'captcha') return go('/code', halfway);
        return fields.get('g-recaptcha-response')
          ? go('/home', sessions)
          : response.end(`<p role="alert">Solve the CAPTCHA</p>${form}`);
      case 'GET /code':
        return halfway.has(sessionOf(request)) ? response.end(hurdle === 'code' ? codeForm() : PASSKEY) : go('/login');
      case 'POST /code':
        counts.codes++;
        if (halfway.has(sessionOf(request)) && fields.get('code') === CODE) return go('/home', sessions);
        return response.end(codeForm('<p role="alert">That code is incorrect.</p>'));
      default:
        if (halfway.has(sessionOf(request))) return go('/code');
        return sessions.has(sessionOf(request))
          ? response.end(signedInPage(`<a href="/archive">Archive</a><p>Private text of ${request.url}</p>`))
          : go('/login');
    }
  });
  return { ...server, sessions, counts };
}
