import { randomBytes } from 'node:crypto';
import type { SendMailOptions } from 'nodemailer';
import type { TestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { post } from '../mail/post.ts';

export const MARKER = 'Welcome to the members lounge';

type Account = { password: string; fields: Record<string, string>; key: string; confirmed: boolean };

const field = (label: string, type = 'text') =>
  `<p><label>${label} <input name="${label.replace(' ', '').toLowerCase()}" type="${type}"></label>`;
const form = (action: string, button: string, ...fields: string[]) =>
  `<form method="post" action="${action}">${fields.join('')}<button>${button}</button></form>`;

/** A careless site with an open sign-up: its pages and its mail echo the password. `pages` adds to it. */
export async function startClub(gateway: TestGateway, pages: Record<string, string> = {}) {
  const accounts = new Map<string, Account>();
  const sessions = new Map<string, string>();
  const server = await serve(async ({ method, url, body, headers }, response) => {
    const { pathname } = new URL(url, server.url);
    const fields = Object.fromEntries(new URLSearchParams(body));
    const { email = '', password = '' } = fields;
    const goTo = (location: string) => response.writeHead(303, { location }).end();
    const admit = (address: string) => {
      const id = randomBytes(16).toString('hex');
      sessions.set(id, address);
      response.setHeader('set-cookie', `sid=${id}; Path=/; HttpOnly`);
      return goTo('/lounge');
    };
    if (pages[pathname]) return response.end(pages[pathname]);
    if (pathname === '/join' && method === 'GET') {
      const texts = ['Email', 'First name', 'Phone'].map((label) => field(label));
      return response.end(form('/join', 'Join', ...texts, field('Password', 'password'), field('Again', 'password')));
    }
    if (pathname === '/join') {
      if (password !== fields.again) return response.end('The passwords differ.');
      const key = randomBytes(16).toString('hex');
      accounts.set(email, { password, fields, key, confirmed: false });
      const html = `<a href="${server.url}/terms">Terms</a><p>Your password is <b>${password.slice(0, 5)}</b>${password.slice(5)}.
        <p><a href="${server.url}/confirm/${key}">Confirm, ${fields.firstname}</a>`;
      await post(gateway, { to: email, subject: 'Confirm your address', html } satisfies SendMailOptions);
      const echoes = [password, encodeURIComponent(password), btoa(password)].join(' ');
      return response.end(`<p>We wrote to ${email}, and may call ${fields.phone}. You chose ${echoes}.`);
    }
    const [address, waiting] = [...accounts].find(([, { key }]) => pathname === `/confirm/${key}`) ?? [];
    if (address && waiting) {
      if (password !== waiting.password) return response.end(form(pathname, 'Confirm', field('Password', 'password')));
      waiting.confirmed = true;
      return admit(address);
    }
    if (pathname === '/login') {
      const account = accounts.get(email);
      if (account?.confirmed && account.password === password) return admit(email);
      const login = form('/login', 'Sign in', field('Email'), field('Password', 'password'));
      return response.end(`<h1>Sign in</h1>${login}<a href="/join">Join the club</a>`);
    }
    const member = sessions.get(/sid=(\w+)/.exec(headers.cookie ?? '')?.[1] ?? '');
    if (!member) return goTo('/login');
    return response.end(
      `<h1>${MARKER}</h1><p>${member}: ${accounts.get(member)?.password}<a href="/logout">Sign out</a>`,
    );
  });
  return { ...server, accounts, sessions };
}
