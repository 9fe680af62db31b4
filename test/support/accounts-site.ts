import { randomBytes } from 'node:crypto';
import { serve } from './http.ts';
import { sessionOf, signedInPage } from './portal.ts';

export const AMY = { username: 'amy', password: 'amy-Passw0rd-7731' };
export const BOB = { username: 'bob', password: 'bob-Passw0rd-9046' };
export const TEXTED_CODE = '481516';

const COMPANY = `<label>Company ID <input name="company" required></label>
  <label><input type="checkbox" name="terms" required> I accept the terms</label>`;
const CODE_FORM = `<p>Enter the code that we texted you.</p><form method="post" action="/code">
  <label>Code <input name="code" autocomplete="one-time-code"></label><button>Verify</button></form>`;

/** A site with two accounts, whose pages say whose they are. A test changes `state` as the site's operator would. */
export async function startAccountsSite() {
  const sessions = new Map<string, string>();
  const state = {
    passwords: { amy: AMY.password, bob: BOB.password } as Record<string, string>,
    /** Every password that was sent. */
    sent: [] as string[],
    isDown: false,
    textsCode: false,
    company: undefined as string | undefined,
    signInAt: '/login',
  };
  const form = () => `<form method="post" action="/login">${state.company ? COMPANY : ''}
    <label>User <input name="user"></label><label>Password <input name="pass" type="password"></label>
    <button>Sign in</button></form>`;
  const newSession = (user: string) => {
    const id = randomBytes(16).toString('hex');
    sessions.set(id, user);
    return id;
  };
  let halfWay = '';
  const server = await serve((request, response) => {
    const { pathname } = new URL(request.url, 'http://site');
    const posted = new URLSearchParams(request.body);
    const admit = (user: string) =>
      response.writeHead(303, { location: '/home', 'set-cookie': `sid=${newSession(user)}; Path=/; HttpOnly` }).end();
    if (pathname === '/favicon.ico') return response.writeHead(204).end();
    if (pathname === '/code') return posted.get('code') === TEXTED_CODE ? admit(halfWay) : response.end(CODE_FORM);
    if (pathname === '/login' && request.method === 'GET') return response.end(form());
    if (pathname === '/login') {
      const user = posted.get('user') ?? '';
      state.sent.push(posted.get('pass') ?? '');
      if (state.isDown) return response.writeHead(503).end('Service Unavailable');
      if (posted.get('pass') !== state.passwords[user] || (posted.get('company') ?? undefined) !== state.company)
        return response.end(`<p role="alert">Incorrect username or password</p>${form()}`);
      halfWay = user;
      return state.textsCode ? response.end(CODE_FORM) : admit(user);
    }
    const user = sessions.get(sessionOf(request));
    if (!user) return response.writeHead(302, { location: state.signInAt }).end();
    const lines =
      pathname === '/long' ? `<p>A line of the orders of ${user}, and some more words.</p>`.repeat(400) : '';
    return response.end(signedInPage(`<h1>Orders of ${user}</h1>${lines}`));
  });
  return {
    ...server,
    home: `${server.url}/home`,
    state,
    sessions,
    cookieFor: (user: string) => Buffer.from(`sid=${newSession(user)}`),
  };
}
