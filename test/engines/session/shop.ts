import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { onTestFinished, vi } from 'vitest';
import { using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { LOGIN } from '../../support/portal.ts';

export const FORM =
  '<form method="post" action="/login"><input name="u" aria-label="User"><input name="p" type="password"><button>Sign in</button></form>';
export const PROSE = `<p>${'The harbour board met on Tuesday to discuss the dredging of the channel. '.repeat(4)}</p>`;

export type Visit = { path: string; isMember: boolean; posted: boolean; response: ServerResponse };
/** Gives a page, answers by itself, or gives nothing to let the shop answer. */
export type Before = (visit: Visit) => unknown;

/** A site with a form and a cookie, in front of which a test puts its own pages and faults. */
export async function startShop(before: Before = () => undefined) {
  const shop = { before, password: LOGIN.password, attempts: 0, sessions: new Set<string>() };
  const issue = () => [...shop.sessions.add(randomBytes(16).toString('hex'))].at(-1);
  const server = await using(
    serve(({ url, method, headers, body }, response) => {
      const [path] = url.split('?');
      const isMember = shop.sessions.has(/sid=(\w+)/.exec(headers.cookie ?? '')?.[1] ?? '');
      const posted = method === 'POST' && path === '/login';
      const go = (location: string, more = {}) => response.writeHead(302, { location, ...more }).end();
      const own = () => {
        if (posted && new URLSearchParams(body).get('p') !== shop.password) return `<p>Wrong password.</p>${FORM}`;
        if (posted) return go('/home', { 'set-cookie': `sid=${issue()}; Path=/; HttpOnly` });
        if (path === '/login') return FORM;
        return isMember ? `<a href="/logout">Sign out</a><h1>Orders</h1><p>MARKER</p>${PROSE}` : go('/login');
      };
      shop.attempts += Number(posted);
      const page = shop.before({ path, isMember, posted, response }) ?? own();
      if (typeof page === 'string') response.end(`<!doctype html><link rel="icon" href="data:,">${page}`);
    }),
  );
  const cookies = () => Buffer.from(JSON.stringify([{ name: 'sid', value: issue(), domain: '127.0.0.1', path: '/' }]));
  return Object.assign(shop, { url: server.url, seen: server.seen, cookies });
}

/** Sets the wall clock forward, and lets it run on from there. */
export function letPass(minutes: number) {
  const now = Date.now() + minutes * 60_000 + 1000;
  vi.useFakeTimers({ toFake: ['Date'], now, shouldAdvanceTime: true });
  vi.setSystemTime(now);
  onTestFinished(() => void vi.useRealTimers());
}
