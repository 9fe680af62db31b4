import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createTransport } from 'nodemailer';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { readEvents } from '../../../src/client/events.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { call, startModel } from '../../support/model.ts';
import { startOneUseApp } from '../../support/one-use.ts';
import { orderSite, WAIT_AND_ORDER } from '../../support/order-site.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';
import { query, startPostgres, type TestPostgres } from '../../support/postgres.ts';
import { eventually } from '../live-view/support.ts';
import { define, ended, grant } from '../runner/support.ts';
import { addSchedule, firingsOf } from '../schedules/support.ts';
import { sharedSettings, startNode, type TestNode } from './node.ts';

let postgres: TestPostgres;
let settings: ReturnType<typeof sharedSettings>;
let a: TestNode;
let b: TestNode;
let count = 0;

beforeAll(async () => {
  postgres = await startPostgres();
  settings = sharedSettings(await postgres.newDatabase());
  [a, b] = await Promise.all([startNode(settings), startNode(settings)]);
});

afterAll(async () => {
  await Promise.all([a?.close(), b?.close()]);
  await postgres.close();
});

const stored = (statement: string) => query(settings.KEYPORTER_DATABASE_URL, statement);
const refOf = (name: string, text: string) => new RegExp(`${name}\\W+(e\\d+)`).exec(text)?.[1] ?? expect.fail(text);

const PAGES: NonNullable<Parameters<typeof startPortal>[0]>['pages'] = {
  '/long': (_request, response) =>
    response.end(signedInPage(Array.from({ length: 400 }, (_, row) => `<p>Row number ${row} of many.</p>`).join(''))),
  '/order': (_request, response) =>
    response.end(signedInPage('<form method="post" action="/place"><button>Place order</button></form>')),
  '/place': () => undefined,
  '/ticking': (_request, response) => response.end(signedInPage('<script>new EventSource("/ticks")</script>Ticking')),
  '/ticks': (_request, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n'),
  '/busy': (_request, response) => response.writeHead(429, { 'retry-after': '600' }).end(),
};

/** A portal, its site, and one agent's token at both nodes. */
async function connect(login?: typeof LOGIN, pages = PAGES) {
  const portal = await using(startPortal({ pages }));
  const site = await a.owner.call('POST /api/v1/sites', { body: { url: `${portal.url}/home`, login } });
  if (!login) await b.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const agent = await b.owner.call('POST /api/v1/agents', { body: { name: `agent-${++count}` } });
  await grant(a.owner, agent, site, 'act');
  const runs = () => a.owner.call('GET /api/v1/runs', { query: { agent: agent.id } });
  const at = (path: string, more = {}) => ({ url: portal.url + path, ...more });
  return { portal, site, agent, runs, at, onA: a.as(agent.token), onB: b.as(agent.token) };
}

test('a cancellation from a 2025 client stops a call that another node has', async () => {
  const shop = await using(orderSite());
  const site = await a.owner.call('POST /api/v1/sites', { body: { url: shop.url } });
  const agent = await a.owner.call('POST /api/v1/agents', { body: { name: `agent-${++count}` } });
  await grant(a.owner, agent, site, 'act');
  const client = new McpClient({ name: 'test', version: '0' });
  const transport = new StreamableHTTPClientTransport(new URL('/mcp', a.url), {
    requestInit: { headers: { authorization: `Bearer ${agent.token}` } },
    fetch: (url, init) => fetch(`${init?.body}`.includes('/cancelled') ? `${b.url}/mcp` : url, init),
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  await client.callTool({ name: 'browser_open', arguments: { url: shop.url } });
  const cancel = new AbortController();
  void shop.untilTyped.then(() => cancel.abort());
  const ordering = client.callTool({ name: 'browser_act', arguments: WAIT_AND_ORDER }, { signal: cancel.signal });
  await expect(ordering).rejects.toThrow();
  expect((await b.as(agent.token).tool('browser_read', { run: '' })).text).toMatch(/^An earlier browser_act ended/);
  expect(shop.orders).toEqual([]);
});

test('nodes that start together make one installation', async () => {
  const { member, workspace } = await a.owner.call('GET /api/v1/me');
  expect(await b.owner.call('GET /api/v1/me')).toMatchObject({ member, workspace });
  expect(await stored('select id from workspaces')).toHaveLength(1);
});

test('a private host that is opened or closed at one node is so at the other', async () => {
  const host = '10.9.8.7:8080';
  // Adding a site sends nothing.
  const add = (name: string) => codeOf(b.owner.call('POST /api/v1/sites', { body: { url: `http://${host}`, name } }));
  await a.owner.call('POST /api/v1/private-hosts', { body: { host } });
  await expect.poll(() => add('Intranet'), { timeout: 20_000 }).toBe('not refused');
  await b.owner.call('DELETE /api/v1/sites/{id}', { id: 'Intranet' });
  await a.owner.call('DELETE /api/v1/private-hosts/{host}', { host });
  expect(await add('Intranet')).toBe('private_address');
});

test('a write that one node holds is allowed at the other, and sent once', async () => {
  const { portal, site, agent, at, onA } = await connect(undefined, {
    ...PAGES,
    '/place': (_request, response) => response.end(signedInPage('Placed')),
  });
  await grant(a.owner, agent, site, 'ask');
  await onA.tool('browser_open', at('/order'));
  expect(await codeOf(onA.tool('browser_act', { steps: [{ action: 'click', ref: 'Place order' }] }))).toBe(
    'approval_needed',
  );
  const [{ id }] = await b.owner.call('GET /api/v1/requests', { query: { site: site.id } });
  await b.owner.call('POST /api/v1/requests/{id}/answer', { id, body: { answer: 'allow', always: true } });
  await eventually(async () =>
    expect((await b.owner.call('GET /api/v1/requests/{id}', { id })).write?.outcome).toBe('sent'),
  );
  expect(portal.seen.filter(({ url }) => url === '/place')).toHaveLength(1);
  const kinds = () => a.owner.call('GET /api/v1/write-kinds', { query: { site: site.id } });
  expect(await kinds()).toMatchObject([{ kind: 'POST /place' }]);
  await b.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id });
  expect(await kinds()).toEqual([]);
});

test('a masked link that one node gave is followed from the other', async () => {
  const link = '/next?token=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA';
  const { portal, at, onA, onB } = await connect(undefined, {
    '/list': (_request, response) => response.end(signedInPage(`<a href="${link}">Next</a>`)),
  });
  for (const name of ['authenticated_fetch', 'browser_open']) {
    const { text } = await onA.tool('authenticated_fetch', at('/list'));
    const url = /\[Next\]\((\S+)\)/.exec(text)?.[1];
    expect((await onB.tool(name, { url })).text).toContain('Private text of /next');
  }
  expect(portal.seen.map(({ url }) => url)).toContain(link);
});

test('callers on both nodes share one sign-in, one run and one transcript, and their reads are not forwarded', async () => {
  const { portal, runs, at, onA, onB } = await connect(LOGIN);
  const reads = [onA, onB, onA, onB, onA, onB].map((node, index) => node.tool('authenticated_fetch', at(`/${index}`)));
  for (const { text } of await Promise.all(reads)) expect(text).toContain('Private text');
  expect(portal.state.signIns).toBe(1);
  const [run, ...others] = await runs();
  expect(others).toEqual([]);
  expect(await stored(`select "nodeId" from runs where id = '${run?.id}'`)).toEqual([{ nodeId: null }]);
  await eventually(async () => {
    const steps = await b.owner.call('GET /api/v1/runs/{id}/transcript', { id: `${run?.id}` });
    expect(steps.map(({ position }) => position)).toEqual([1, 2, 3, 4, 5, 6]);
  });
});

test('a cursor works on the node that did not make it', async () => {
  const { at, onA, onB } = await connect();
  const { next } = await onA.tool('authenticated_fetch', at('/long', { max_tokens: 200 }));
  expect((await onB.tool('authenticated_fetch', at('/long', { cursor: next }))).text).toContain('Row number 399');
});

test('REST and MCP reach a browser on the other node, and a revocation there closes it', async () => {
  let isOpen = false;
  const { site, agent, runs, at, onA, onB } = await connect(undefined, {
    ...PAGES,
    '/ticks': (request, response) => {
      isOpen = true;
      PAGES['/ticks']?.(
        request,
        response.on('close', () => (isOpen = false)),
      );
    },
  });
  await onA.tool('browser_open', at('/ticking', { run: 'one' }));
  expect((await onB.tool('browser_read', { run: 'one' })).text).toContain('Ticking');
  expect(await codeOf(onB.tool('browser_read', { run: 'two' }))).toBe('browser_not_open');
  for (const mode of ['legacy', 'auto'] as const) {
    const mcp = new McpClient({ name: 'test', version: '0' }, { versionNegotiation: { mode } });
    onTestFinished(() => mcp.close());
    const requestInit = { headers: { authorization: `Bearer ${agent.token}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', b.url), { requestInit }));
    expect(JSON.stringify(await mcp.callTool({ name: 'browser_read', arguments: { run: 'one' } }))).toContain(
      'Ticking',
    );
  }
  expect(await runs()).toHaveLength(2);
  await eventually(() => expect(isOpen).toBe(true));
  await b.owner.call('POST /api/v1/sites/{id}/revoke', site);
  await eventually(() => expect(isOpen).toBe(false));
});

test('a call that only claims to come from a node is refused', async () => {
  const { agent } = await connect();
  const headers = { authorization: `Bearer ${agent.token}`, 'keyporter-node': `${Date.now()}.${'0'.repeat(32)}` };
  const reply = await fetch(`${a.url}/api/v1/tools/list_sites`, { method: 'POST', headers });
  expect(await reply.json()).toMatchObject({ code: 'forbidden' });
});

test("a node whose address leads to another is not served in that one's place, and makes no loop", async () => {
  const { agent, onA } = await connect();
  await stored(`insert into gateways values ('0badf00d', '', '')`);
  await stored(`insert into nodes values ('0badf00d', '${a.url}', '[]', '[]', '[]')`);
  await onA.tool('list_sites', {});
  await stored(`update runs set "nodeId" = '0badf00d' where "agentId" = '${agent.id}'`);
  await expect(onA.tool('browser_read', {})).rejects.toThrow('KEYPORTER_NODE_URL');
  await stored(`delete from gateways where id = '0badf00d'`);
});

test('mail that one node receives ends a wait on the other', async () => {
  const { onA, onB } = await connect();
  const [to] = /[\w.-]+@[\w.]+\w/.exec((await onA.tool('get_email_address', {})).text) ?? [];
  const waiting = onB.tool('check_email', {});
  const message = { from: 'site@example.test', to, subject: 'Welcome aboard', text: 'Hello' };
  await createTransport({ host: '127.0.0.1', port: b.smtpPort }).sendMail(message);
  expect((await waiting).text).toContain('Welcome aboard');
});

test('a live view is watched, steered and closed through the other node', async () => {
  const { portal, site } = await connect();
  const { id } = await a.owner.call('POST /api/v1/sites/{id}/live-view', site);
  expect((await b.owner.call('POST /api/v1/sites/{id}/live-view', site)).id).toBe(id);
  const events = readEvents(await b.owner.call('GET /api/v1/live-views/{id}/stream', { id }));
  const until = async (wanted: string) => {
    for (let next = await events.next(); next.value.event !== wanted; ) next = await events.next();
  };
  await until('frame');
  const body = { events: [{ type: 'open' as const, url: `${portal.url}/steered` }] };
  await eventually(async () => {
    await b.owner.call('POST /api/v1/live-views/{id}/input', { id, body });
    expect(portal.seen.map(({ url }) => url)).toContain('/steered');
  });
  await b.owner.call('DELETE /api/v1/live-views/{id}', { id });
  await until('closed');
});

test('a pause that a site asks of one node is kept by the other', async () => {
  const { at, onA, onB } = await connect();
  expect(await codeOf(onA.tool('authenticated_fetch', at('/busy')))).toBe('rate_limited');
  await eventually(async () => expect(await codeOf(onB.tool('authenticated_fetch', at('/home')))).toBe('rate_limited'));
});

test("no site may be another node's port", async () => {
  for (const url of [b.url, `http://127.0.0.1:${b.smtpPort}`]) {
    expect(await codeOf(a.owner.call('POST /api/v1/sites', { body: { url } }))).toBe('blocked_address');
  }
});

test('a schedule fires once', async () => {
  const model = await using(startModel(['Reported.']));
  const { agent } = await define(a.owner, { model: await model.connect(a.owner) });
  const schedule = await addSchedule(b.owner, agent, { cron: '0 8 29 2 *' });
  await stored(`update schedules set "nextAt" = '${new Date(Date.now() - 1000).toISOString()}'`);
  await eventually(async () => expect(await firingsOf(a.owner, schedule)).toMatchObject([{ status: 'succeeded' }]));
  expect(model.prompts).toHaveLength(1);
});

test('while the database is down calls fail clearly, and afterwards the same nodes and browser go on', async () => {
  const { at, onA, onB } = await connect();
  await onA.tool('browser_open', at('/order'));
  await postgres.stop();
  expect(await codeOf(onB.tool('authenticated_fetch', at('/home')))).toBe('storage_unavailable');
  expect(await codeOf(a.owner.call('GET /readyz'))).toBe('storage_unavailable');
  await postgres.start();
  expect((await onB.tool('browser_read', {})).text).toContain('Place order');
  const model = await using(startModel(['Back.']));
  const { agent } = await define(a.owner, { model: await model.connect(a.owner) });
  const { runs } = await b.owner.call('POST /api/v1/runs', { body: { agent: agent.name, task: 'Go.' } });
  expect(await ended(a.owner, runs[0] ?? expect.fail())).toMatchObject({ status: 'succeeded' });
  expect([...a.logged, ...b.logged].join('')).not.toMatch(new RegExp(`stray fault|${postgres.password}`));
});

async function connectOneUse(first: TestNode) {
  const app = await using(startOneUseApp('localStorage'));
  const site = await a.owner.call('POST /api/v1/sites', { body: { url: app.url } });
  await a.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: app.stateFile });
  const agent = await a.owner.call('POST /api/v1/agents', { body: { name: `agent-${++count}` } });
  await grant(a.owner, agent, site, 'act');
  const open = async (node: TestNode, run: string, path = '/') =>
    (await node.as(agent.token).tool('browser_open', { url: app.url + path, run })).text;
  await open(first, 'first', '/later');
  return { app, site, open };
}

test("a session's browser lives on one node, and moves with its latest token when that is killed", async () => {
  const doomed = await startNode(settings);
  onTestFinished(() => doomed.close());
  const { app, site, open } = await connectOneUse(doomed);
  const version = async () => (await stored(`select version::int from sessions where id = '${site.id}'`))[0].version;
  const opened = await version();
  await expect.poll(version, { timeout: 5000 }).toBeGreaterThan(opened);
  for (const page of await Promise.all([open(a, 'x'), open(b, 'y')])) expect(page).toContain('Balance');
  expect(await stored(`select distinct "nodeId" from runs where label in ('first', 'x', 'y')`)).toHaveLength(1);
  await doomed.close('SIGKILL');
  await expect.poll(() => open(b, 'after').catch(String), { timeout: 20_000, interval: 1000 }).toContain('Balance');
  expect(app.state.reuses).toBe(0);
}, 60_000);

test('a token that comes during an outage of the database is stored afterwards', async () => {
  const { app, site, open } = await connectOneUse(a);
  const { refreshes } = app.state;
  const version = async () => (await stored(`select version::int from sessions where id = '${site.id}'`))[0].version;
  const before = await version();
  await postgres.stop();
  await expect.poll(() => app.state.refreshes, { timeout: 5000 }).toBeGreaterThan(refreshes);
  await new Promise((resolve) => setTimeout(resolve, 500));
  await postgres.start();
  await expect.poll(version, { timeout: 10_000 }).toBeGreaterThan(before);
  await a.close('SIGKILL');
  a = await startNode(settings);
  await expect.poll(() => open(b, 'later').catch(String), { timeout: 20_000, interval: 1000 }).toContain('Balance');
  expect(app.state.reuses).toBe(0);
}, 60_000);

test('when a node is killed its runs end with a clear state, and nothing is submitted twice', async () => {
  const { portal, site, agent: outside, at } = await connect();
  const submissions = () => portal.seen.filter(({ url }) => url === '/place').length;
  const order = (text: string) => ({ steps: [{ action: 'click', ref: refOf('Place order', text) }] });
  // After two calm loads, an order that is never answered does not hold the other run up.
  const opens = [call('browser_open', at('/home')), call('browser_open', at('/order'))];
  const model = await using(startModel([...opens, ({ last }) => call('browser_act', order(last))]));
  const { agent } = await define(a.owner, { model: await model.connect(a.owner), connections: [site.id] });
  await grant(a.owner, agent, site, 'act');
  const { runs } = await a.owner.call('POST /api/v1/runs', { body: { agent: agent.name, task: 'Order.' } });
  const builtIn = runs[0] ?? expect.fail();
  await eventually(() => expect(submissions()).toBe(1));
  const [{ url }] = await stored(
    `select url from nodes join runs on "nodeId" = nodes.id where runs.id = '${builtIn.id}'`,
  );
  const [killed, survivor] = url === a.url ? [a, b] : [b, a];

  const { text } = await killed.as(outside.token).tool('browser_open', at('/order'));
  const forwarded = codeOf(survivor.as(outside.token).tool('browser_act', order(text)));
  await eventually(() => expect(submissions()).toBe(2));
  await killed.close('SIGKILL');

  expect(await forwarded).toBe('node_unreachable');
  expect(await ended(survivor.owner, builtIn)).toMatchObject({
    status: 'failed',
    outcome: { problem: { code: 'run_interrupted' } },
  });
  const outsideRuns = await survivor.owner.call('GET /api/v1/runs', { query: { agent: outside.id } });
  expect(outsideRuns).toMatchObject([{ status: 'ended' }]);
  expect(await codeOf(survivor.as(outside.token).tool('browser_read', {}))).toBe('browser_not_open');
  expect((await survivor.as(outside.token).tool('authenticated_fetch', at('/home'))).text).toContain('Private text');
  expect(submissions()).toBe(2);
});
