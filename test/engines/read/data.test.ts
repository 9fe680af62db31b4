import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../../cli/command.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { type SeenRequest, serve } from '../../support/http.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();
const TICKETS = [
  { id: 101, title: 'Printer jam', status: 'open' },
  { id: 102, title: 'Lost badge', status: 'closed' },
];
const APP = signedInPage(`<h1 id=h></h1><ul id=list></ul><script type=module>
  const get = async (url, headers) => (await fetch(url, { headers })).json();
  const { token } = await get('/api/token');
  h.textContent = (await get('/locales/en.json')).title;
  await get('/api/flags');
  const { tickets } = await get('/api/tickets?status=open', { authorization: 'Bearer ' + token, 'x-csrf': 'csrf-' + token });
  list.innerHTML = tickets.map(({ id, title }) => '<li>' + id + ' ' + title).join('');
</script>`);

/** An application whose token lives only in its page's memory. */
async function ticketDesk(on: TestGateway = gateway, grant = {}) {
  const state = { token: '', drawn: 0, redirect: '' };
  const json = (value: unknown) => (_: unknown, response: ServerResponse) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  const portal = await using(
    startPortal({
      pages: {
        '/app': (_, response) => response.end(APP, () => state.drawn++),
        '/locales/en.json': json({ title: 'Ticket desk' }),
        '/api/flags': json({ colour: 'green' }),
        '/api/token': (request, response) => {
          state.token ||= randomBytes(16).toString('hex');
          json({ token: state.token })(request, response);
        },
        '/api/tickets': (request, response) => {
          const { authorization, 'x-csrf': csrf } = request.headers;
          if (authorization !== `Bearer ${state.token}` || csrf !== `csrf-${state.token}`)
            return response.writeHead(401).end('{}');
          const status = new URL(request.url, 'http://desk').searchParams.get('status');
          if (status === 'moved') return response.writeHead(302, { location: state.redirect }).end();
          const tickets = TICKETS.filter((ticket) => ticket.status === status);
          return json({ tickets, debug: `you sent ${authorization}` })(request, response);
        },
      },
    }),
  );
  const connected = await on.connect({ url: `${portal.url}/home`, login: LOGIN }, grant);
  return { ...connected, portal, state, app: `${portal.url}/app`, closed: `${portal.url}/api/tickets?status=closed` };
}

test.each(['authenticated_fetch', 'browser_open'])(
  '%s names what filled the page, which a GET then brings',
  async (name) => {
    const { tool, read, app, closed, portal, state } = await ticketDesk();
    const { text } = await tool(name, { url: app });
    expect(text).toContain(`It loaded data from ${portal.url}/api/tickets?status=open . A fetch`);
    const { drawn } = state;
    const data = await read(closed);
    expect(data).toContain('Lost badge');
    expect(data).toContain('you sent Bearer [redacted]');
    expect(await read(closed, { sql: 'select id from t1' })).toContain('| 102 |');
    expect(state.drawn).toBe(drawn);
    expect(gateway.storedText()).not.toContain(state.token);
  },
);

test('the page renews a lapsed token, once for all who wait, and an ended session is renewed too', async () => {
  const { tool, read, app, closed, portal, state } = await ticketDesk();
  await read(app);
  const { drawn } = state;
  state.token = '';
  const { text } = await tool('authenticated_fetch', { urls: [1, 2, 3].map((n) => `${closed}&n=${n}`) });
  expect(text).not.toContain('not be read');
  expect([state.drawn - drawn, portal.state.signIns]).toEqual([1, 1]);
  portal.sessions.clear();
  state.token = '';
  expect(await read(closed)).toContain('Lost badge');
  expect(portal.state.signIns).toBe(2);
});

test('a token that says it has expired is not used', async () => {
  const { read, app, closed, state } = await ticketDesk();
  const jwt = (exp: number) =>
    `${[{ alg: 'HS256' }, { exp }].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.c2lnbmVk`;
  for (const [seconds, drawings] of [
    [600, 0],
    [-1, 1],
  ] as const) {
    state.token = jwt(Math.floor(Date.now() / 1000) + seconds);
    await read(app);
    const { drawn } = state;
    expect(await read(closed)).toContain('Lost badge');
    expect(state.drawn - drawn).toBe(drawings);
  }
});

test('the headers go to no other origin and no other kind of address', async () => {
  const other = await using(serve((_, response) => response.end('<p>Elsewhere</p>')));
  const { read, app, portal, state, site } = await ticketDesk();
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { domains: [portal.host, other.host] } });
  await read(app);
  state.redirect = `${other.url}/api/tickets`;
  await read(`${portal.url}/api/tickets?status=moved`).catch(String);
  await read(`${portal.url}/api/users`);
  const seen = [...other.seen, ...portal.seen.filter(({ url }) => url === '/api/users')];
  expect(other.seen).not.toEqual([]);
  expect(seen.filter(({ headers }) => headers.authorization || headers['x-csrf'])).toEqual([]);
  expect(await codeOf(read(`${portal.url}/api/tickets?action=delete`))).toBe('action_link');
});

test('path limits hold, and an address outside them is not named', async () => {
  const { read, app, closed } = await ticketDesk(gateway, { paths: ['/app'] });
  const text = await read(app);
  expect(text).toContain('Printer jam');
  expect(text).not.toContain('It loaded data');
  expect(await codeOf(read(closed))).toBe('path_not_granted');
});

test('an address still works after a restart', async () => {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const first = await startTestGateway(env);
  const { read, app, closed, agent } = await ticketDesk(first);
  await read(app);
  await first.close();
  const second = await using(startTestGateway(env));
  expect((await second.clientFor(agent.token).tool('authenticated_fetch', { url: closed })).text).toContain(
    'Lost badge',
  );
});

describe('the way in which a page asked', () => {
  type Answer = (request: SeenRequest) => unknown;
  const rowsOf = (owner: unknown) => [{ title: `${owner} printer jam` }, { title: `${owner} lost badge` }];

  /** Each page shows what its script's call of `get` brings. */
  async function desk(scripts: Record<string, string>, answers: Record<string, Answer>) {
    const page = (script: string) => (_: unknown, response: ServerResponse) =>
      response.end(
        signedInPage(`<ul id=list></ul><script type=module>
          const get = async (url, headers) => (await fetch(url, { headers })).json();
          list.innerHTML = (await ${script}).map(({ title }) => '<li>' + title).join('');</script>`),
      );
    const json = (answer: Answer) => (request: SeenRequest, response: ServerResponse) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer(request)));
    const pages = Object.fromEntries([
      ...Object.entries(scripts).map(([path, script]) => [path, page(script)]),
      ...Object.entries(answers).map(([path, answer]) => [path, json(answer)]),
    ]);
    const portal = await using(startPortal({ pages }));
    const { read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
    return (path: string) => read(portal.url + path);
  }

  test("is kept for its own address, and named where another page's differs", async () => {
    const read = await desk(
      {
        '/north': "get('/api/rows?is=open', { 'x-org': 'north' })",
        '/south': "get('/api/rows?is=done', { 'x-org': 'south' })",
      },
      { '/api/rows': ({ headers }) => rowsOf(headers['x-org']) },
    );
    await read('/north');
    expect(await read('/api/rows?is=new')).not.toContain('asked for as');
    await read('/south');
    expect(await read('/api/rows?is=open')).toContain('north printer jam');
    expect(await read('/api/rows?is=new')).toMatch(/asked for as \S+\/south.*south printer jam/s);
  });

  test('has its tokens masked, wherever they stood', async () => {
    const tokens = [1, 2, 3].map(() => randomBytes(16).toString('hex'));
    const headers = JSON.stringify({ 'x-sid': tokens[1], authorization: `Token token="${tokens[2]}", realm="desk"` });
    const read = await desk(
      { '/app': `get('/api/rows?auth=${tokens[0]}', ${headers})` },
      {
        '/api/rows': ({ headers }) => [...rowsOf('Our'), { title: '', note: headers['x-sid'] && tokens.join(' and ') }],
      },
    );
    const texts = (await read('/app')) + (await read('/api/rows'));
    expect(texts).toMatch(/It loaded data.*\[redacted\] and/s);
    for (const token of tokens) expect(texts).not.toContain(token);
  });

  test('is learnt anew before an empty list is believed', async () => {
    let token = 'first-token-4f9a';
    const read = await desk(
      { '/app': "get('/api/rows', { authorization: 'Bearer ' + (await get('/api/token')).token })" },
      {
        '/api/token': () => ({ token }),
        '/api/rows': ({ headers }) => (headers.authorization === `Bearer ${token}` ? rowsOf('Our') : []),
      },
    );
    await read('/app');
    token = 'second-token-7c1e';
    expect(await read('/api/rows')).toContain('Our printer jam');
  });

  test('is said where the address may be a page too', async () => {
    const read = await desk(
      { '/app': "get('/tickets/1', { accept: 'application/json' })" },
      { '/tickets/1': () => rowsOf('A'), '/tickets/2': () => rowsOf('B') },
    );
    await read('/app');
    expect(await read('/tickets/2')).toContain('what a script gets here');
  });
});
