import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from './http.ts';

/** How the page gets and keeps its token. */
const KEEPERS = {
  cookie: { get: "''", put: '' },
  localStorage: { get: 'localStorage.refresh_token', put: 'localStorage.refresh_token = token' },
  sessionStorage: { get: 'sessionStorage.refresh_token', put: 'sessionStorage.refresh_token = token' },
  indexedDB: {
    get: "await done((await store()).get('refresh_token'))",
    put: "await done((await store()).put(token, 'refresh_token'))",
  },
};

export type Keeper = keyof typeof KEEPERS;
export const ALL_KEEPERS = Object.keys(KEEPERS) as Keeper[];

/**
 * An application that spends its refresh token on every load, and revokes the session if one comes twice. At `/later`
 * the page spends another after a pause. Its server-drawn `/report` spends the cookie.
 */
export async function startOneUseApp(keeper: Keeper) {
  const state = { token: randomBytes(16).toString('hex'), refreshes: 0, reuses: 0 };
  const script = `
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const store = async () => (await done(indexedDB.open('auth'))).transaction('keys', 'readwrite').objectStore('keys');
    async function refresh() {
      const reply = await fetch('/refresh', { method: 'POST', body: ${KEEPERS[keeper].get} });
      const token = await reply.text();
      if (reply.ok) { ${KEEPERS[keeper].put} }
      return reply.ok;
    }
    refresh().then((ok) => {
      root.innerHTML = ok ? '<button>Sign out</button><p>Balance: 120</p>' : '<form><input name=user><input type=password></form>';
      if (location.pathname === '/later') setTimeout(refresh, 2000);
    });`;
  const server = await serve(async ({ url, body, headers }, response) => {
    if (url !== '/refresh' && url !== '/report') return response.end(`<div id=root></div><script>${script}</script>`);
    const sent = keeper === 'cookie' ? /refresh_token=(\w+)/.exec(headers.cookie ?? '')?.[1] : body;
    if (sent && sent !== state.token) state.reuses++;
    if (!sent || state.reuses > 0) return response.writeHead(401).end();
    const token = randomBytes(16).toString('hex');
    state.token = token;
    state.refreshes++;
    await sleep(40);
    if (keeper === 'cookie') response.setHeader('set-cookie', `refresh_token=${token}; HttpOnly; Path=/`);
    return response.end(url === '/report' ? '<a href=/logout>Sign out</a><p>Balance: 120</p>' : token);
  });
  const item = { name: 'refresh_token', value: state.token };
  const keys = { name: 'keys', autoIncrement: false, indexes: [], records: [{ key: item.name, value: item.value }] };
  const held = keeper === 'indexedDB' ? [{ name: 'auth', version: 1, stores: [keys] }] : [item];
  const session =
    keeper === 'cookie'
      ? { cookies: [{ ...item, domain: '127.0.0.1', path: '/', httpOnly: true }], origins: [] }
      : { cookies: [], origins: [{ origin: server.url, localStorage: [], [keeper]: held }] };
  return { ...server, state, stateFile: Buffer.from(JSON.stringify(session)) };
}
