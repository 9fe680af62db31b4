import type { Page } from 'playwright-core';
import type { SessionState } from '../../../src/contract/session.ts';
import { serve } from '../../support/http.ts';

/** Fills the usual form, as a person would. */
export async function signIn(page: Page, { username, password }: { username: string; password: string }) {
  await page.locator('input[name=username], input[name=user_name]').fill(username);
  await page.locator('input[type=password]').fill(password);
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
}

const FILL_STORAGE = `
  localStorage.setItem('token', 'local-of-' + location.hostname);
  sessionStorage.setItem('tab', 'session-of-' + location.hostname);
  const opening = indexedDB.open('auth');
  opening.onupgradeneeded = () => opening.result.createObjectStore('users').put({ at: new Date(0), none: null }, 'me');
  opening.onsuccess = () => next ? location.assign(next) : document.title = 'Ready';`;

/**
 * A site at app.corp.localhost that keeps its session in every place there is. Signing in passes through an outsider,
 * a sibling, the parent and a subdomain, which all store things too.
 */
export async function startScatteredSite() {
  const route = ['outsider', 'sibling.corp', 'corp', 'id.app.corp', 'app.corp'].map((name) => `${name}.localhost`);
  const server = await serve(({ url, headers }, response) => {
    const host = headers.host?.split(':')[0] ?? '';
    if (url === '/private')
      return response.end(headers.cookie?.includes('shared=') ? 'The plans' : '<input type=password>');
    if (url === '/start') return response.writeHead(302, { location: at(route[0]) }).end();
    if (url === '/embedded') {
      return response.writeHead(200, { 'set-cookie': 'elsewhere=1; Secure; SameSite=None; Partitioned' }).end();
    }
    if (url !== '/step') return response.writeHead(404).end('Not here');
    const next = route[route.indexOf(host) + 1];
    const last = ['shared=1; Domain=corp.localhost; HttpOnly', 'chip=1; Secure; SameSite=None; Partitioned'];
    response.setHeader('set-cookie', [`of-${host}=1; HttpOnly`, ...(next ? [] : last)]);
    const frame = host === route[0] ? `<iframe src="${at('app.corp.localhost', '/embedded')}"></iframe>` : '';
    response.end(`${frame}<script>const next = '${next ? at(next) : ''}'; onload = () => {${FILL_STORAGE}}</script>`);
  });
  const at = (host?: string, path = '/step'): string => `http://${host}:${server.port}${path}`;
  return { ...server, at, url: at('app.corp.localhost', '/private'), signInUrl: at('app.corp.localhost', '/start') };
}

/** What a capture of the scattered site must hold, and nothing more, in the form of `summarise`. */
export const SCATTERED_SESSION = {
  cookies: ['chip', 'of-app.corp.localhost', 'of-id.app.corp.localhost', 'shared'],
  local: ['local-of-app.corp.localhost', 'local-of-id.app.corp.localhost'],
  session: ['session-of-app.corp.localhost'],
  records: Array(2).fill({
    key: 'me',
    valueEncoded: {
      id: 1,
      o: [
        { k: 'at', v: { d: '1970-01-01T00:00:00.000Z' } },
        { k: 'none', v: { v: 'null' } },
      ],
    },
  }),
};

export function summarise({ cookies, origins }: SessionState) {
  return {
    cookies: cookies.map(({ name }) => name).sort(),
    local: origins.flatMap(({ localStorage }) => localStorage.map(({ value }) => value)).sort(),
    session: origins.flatMap(({ sessionStorage }) => sessionStorage.map(({ value }) => value)),
    records: origins.flatMap(({ indexedDB }) => indexedDB[0]?.stores[0]?.records ?? []),
  };
}
