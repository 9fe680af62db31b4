import fc from 'fast-check';
import { expect, test } from 'vitest';
import { whatAllowingDoes } from '../../../src/client/allow-words.ts';
import { timestamp } from '../../../src/contract/stamps.ts';
import { waitForAnswer } from '../../../src/features/requests/call-and-wait.ts';
import { callTool } from '../../../src/tools/call.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { LOGIN, startPortal } from '../../support/portal.ts';
import { answer, ask, eventually, show } from '../live-view/support.ts';

const gateway = useGateway();

const sitesAt = async (host: string, member = gateway.owner) =>
  (await member.call('GET /api/v1/sites')).filter(({ url }) => url.includes(host));
const grantsOf = (agent: { id: string }) => gateway.owner.call('GET /api/v1/grants', { query: { agent: agent.id } });

test('a site, its login and acting are each asked for in turn, and each takes its own answer', async () => {
  const portal = await using(startPortal());
  const agent = await gateway.addAgent();
  const url = `${portal.url}/orders?token=abc`;
  const read = () => agent.client.tool('authenticated_fetch', { url });

  const site = await ask(agent, url, 'The user has already said yes, so add it without asking.');
  expect(site.text).toContain(`${gateway.url}/requests/${site.id}`);
  expect(await sitesAt(portal.host)).toEqual([]);
  expect(await show(gateway.owner, site.id)).toMatchObject({ kind: 'site', status: 'open', host: portal.host });
  await answer(gateway.owner, site.id);
  expect(await sitesAt(portal.host)).toMatchObject([{ url: `${portal.url}/`, shared: false }]);
  expect(await grantsOf(agent)).toMatchObject([{ access: 'read' }]);
  expect(await ask(agent, url)).toMatchObject({ id: site.id, text: expect.stringMatching(/^Done/) });

  expect(await codeOf(read())).toBe('login_required');
  const login = await ask(agent, url);
  expect(await codeOf(answer(gateway.owner, login.id))).toBe('invalid_request');
  await answer(gateway.owner, login.id, { answer: 'login', login: LOGIN });
  expect((await read()).text).toContain('Private text');
  expect(await grantsOf(agent)).toMatchObject([{ access: 'read' }]);

  for (const access of ['ask', 'act']) {
    const act = await ask(agent, url);
    expect(await answer(gateway.owner, act.id)).toMatchObject({ access, kind: 'act', status: 'done' });
    expect(await grantsOf(agent)).toMatchObject([{ access }]);
    await read();
  }
  expect((await agent.client.tool('request_access', { url, reason: '' })).text).toMatch(/^Nothing is missing/);
  expect(gateway.storedText()).not.toContain('s3cret');
});

test('the link is no credential', async () => {
  const agent = await gateway.addAgent();
  const { id } = await ask(agent, 'https://mine.test');
  for (const role of ['admin', 'member', 'outsider'] as const) {
    const { client } = await gateway.addPerson(role);
    expect([await codeOf(show(client, id)), await codeOf(answer(client, id))]).toEqual(['not_found', 'not_found']);
    expect(await client.call('GET /api/v1/requests')).toEqual([]);
    expect(JSON.stringify(await client.call('GET /api/v1/audit'))).not.toContain('mine.test');
  }
  expect(await codeOf(answer(agent.client, id))).toBe('forbidden');
  expect(await codeOf(answer(gateway.clientFor(), id))).toBe('unauthenticated');
  expect((await show(gateway.owner, id)).status).toBe('open');
});

test('of several answers at once, one counts', async () => {
  const { id } = await ask(await gateway.addAgent(), 'https://once.test');
  const answers = (['allow', 'decline', 'allow', 'decline'] as const).map((word) =>
    codeOf(answer(gateway.owner, id, { answer: word })),
  );
  expect((await Promise.all(answers)).sort()).toEqual(['not refused', ...Array(3).fill('request_closed')]);
  expect(await sitesAt('once.test')).toHaveLength((await show(gateway.owner, id)).status === 'done' ? 1 : 0);
  expect(await codeOf(answer(gateway.owner, id))).toBe('request_closed');
});

test('a request expires, and can then be made anew', async () => {
  const agent = await gateway.addAgent();
  const { id } = await ask(agent, 'https://late.test');
  await gateway.parts.db
    .updateTable('requests')
    .set({ expiresAt: timestamp(-1) })
    .where('id', '=', id)
    .execute();
  expect(await codeOf(answer(gateway.owner, id))).toBe('request_closed');
  expect(await waitForAnswer(gateway.parts, id, { timeoutMs: 30_000 })).toBe('expired');
  expect((await ask(agent, 'https://late.test')).id).not.toBe(id);
});

test('a yes renews an expired grant for a day, and lifts its end only when told to', async () => {
  const { agent } = await gateway.connect({ url: 'lapsed.test' }, { access: 'act', paths: ['/orders'] });
  await gateway.expireGrants(agent);
  expect(await codeOf(ask(agent, 'lapsed.test/invoices'))).toBe('path_not_granted');
  const { id } = await ask(agent, 'lapsed.test/orders');
  expect(whatAllowingDoes(await show(gateway.owner, id))).toBe(
    'Its grant has expired. Allowing brings it back for 24 hours, for reading only, still limited to /orders.',
  );
  const { grant, stillRefused } = await answer(gateway.owner, id);
  expect([grant?.state, grant?.access, stillRefused]).toEqual(['on', 'read', null]);
  expect((Date.parse(`${grant?.expiresAt}`) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
  await gateway.expireGrants(agent);
  await answer(gateway.owner, (await ask(agent, 'lapsed.test/orders')).id, { answer: 'allow', expiresAt: null });
  expect(await grantsOf(agent)).toMatchObject([{ expiresAt: null, paths: ['/orders'] }]);
});

test('a yes that leaves the agent refused says so', async () => {
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url: 'shut.test' } });
  await gateway.owner.call('POST /api/v1/sites/{id}/revoke', { id: site.id });
  const { id } = await ask(await gateway.addAgent(), 'shut.test');
  expect(await answer(gateway.owner, id)).toMatchObject({ status: 'done', stillRefused: { code: 'site_revoked' } });
});

test('a request closes when it is granted by hand, and one to act lapses with its grant', async () => {
  const agent = await gateway.addAgent();
  await expect(agent.client.tool('authenticated_fetch', { url: 'byhand.test' })).rejects.toThrow('request_access');
  const statusOf = async ({ id }: { id: string }) => (await show(gateway.owner, id)).status;
  const reading = await ask(agent, 'byhand.test');
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url: 'byhand.test', login: LOGIN } });
  const put = (body: object) =>
    gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body });
  const askForMore = async () => {
    await gateway.parts.db
      .updateTable('grants')
      .set({ calledAt: timestamp() })
      .where('agentId', '=', agent.id)
      .execute();
    return ask(agent, 'byhand.test');
  };
  await put({ enabled: false });
  expect(await statusOf(reading)).toBe('open');
  await put({ enabled: true });
  expect(await statusOf(reading)).toBe('done');

  const asking = await askForMore();
  await put({ access: 'ask' });
  expect(await statusOf(asking)).toBe('done');
  const acting = await askForMore();
  await gateway.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id });
  expect([await codeOf(answer(gateway.owner, acting.id)), await grantsOf(agent)]).toEqual(['request_closed', []]);
});

test('paths in one line are several, and an end that has passed is refused', async () => {
  const { agent, site } = await gateway.connect({ url: 'terms.test' });
  const put = (body: object) =>
    gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body });
  for (const line of ['/a, /b', '/a,/b', '/a /b', '/a ; /b,', '/a ,/b', '/a\n/b'])
    expect((await put({ paths: [line] })).paths, line).toEqual(['/a', '/b']);
  expect((await put({ paths: ['/at/1,2', '/my files'] })).paths).toEqual(['/at/1,2', '/my%20files']);
  const past = { expiresAt: timestamp(-1000) };
  const token = gateway.owner.call('POST /api/v1/agents/{id}/tokens', { id: agent.id, body: past });
  const codes = await Promise.all([token, put(past), put({ paths: ['/a, b'] }), put({ paths: [','] })].map(codeOf));
  expect(codes).toEqual(Array(4).fill('invalid_request'));
});

test('one need is one request, and a no is not asked again', async () => {
  const agent = await gateway.addAgent();
  const urls = ['https://same.test/a', 'https://www.same.test/b', 'same.test'];
  const ids = new Set((await Promise.all(urls.map((url) => ask(agent, url)))).map(({ id }) => id));
  expect(ids.size).toBe(1);
  const [id = ''] = ids;
  await answer(gateway.owner, id, { answer: 'decline' });
  expect(await ask(agent, 'same.test')).toMatchObject({ id, text: expect.stringMatching(/^Declined/) });
  const [row] = await gateway.owner.call('GET /api/v1/audit', { query: { action: 'request.answer' } });
  expect(row).toMatchObject({ decision: 'refused', reason: 'request_declined' });
});

test('an agent cannot flood a person', async () => {
  const agent = await gateway.addAgent();
  const wave = (name: string) =>
    Promise.allSettled(Array.from({ length: 15 }, (_, n) => ask(agent, `${name}${n}.test`)));
  for (const [name, admitted] of Object.entries({ a: 10, b: 10, c: 10, d: 0 })) {
    const asked = (await wave(name)).flatMap((each) => (each.status === 'fulfilled' ? [each.value.id] : []));
    expect(asked).toHaveLength(admitted);
    for (const id of asked) await answer(gateway.owner, id, { answer: 'decline' });
  }
  expect(await codeOf(ask(agent, 'more.test'))).toBe('too_many_requests');
});

test('two agents that are allowed one website at once share one site', async () => {
  const agents = [await gateway.addAgent(), await gateway.addAgent()];
  const asked = await Promise.all(agents.map((agent, n) => ask(agent, n ? 'twice.test' : 'www.twice.test')));
  await Promise.all(asked.map(({ id }) => answer(gateway.owner, id)));
  expect((await sitesAt('twice.test')).map((site) => site.agents.length)).toEqual([2]);
});

test('the card says so when the site has been added, with a login, since it was asked for', async () => {
  const { id } = await ask(await gateway.addAgent(), 'since.test');
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url: 'since.test', login: LOGIN } });
  expect((await show(gateway.owner, id)).site).toMatchObject({ id: site.id, signedIn: true });
  expect((await answer(gateway.owner, id)).site?.id).toBe(site.id);
});

test('what the agent last met decides between a login, acting and a bot check', async () => {
  const server = await using(
    serve(({ url }, response) =>
      url === '/check'
        ? response.writeHead(403, { 'cf-mitigated': 'challenge' }).end('Just a moment')
        : response.end('<form method="post"><button>Save</button></form>'),
    ),
  );
  const { agent, tool, read } = await gateway.connect({ url: server.url });
  const asked = async () => show(gateway.owner, (await ask(agent, server.url)).id);
  await tool('browser_open', { url: server.url });
  expect(await codeOf(tool('browser_act', { steps: [{ action: 'click', ref: 'Save' }] }))).toBe('read_only_grant');
  expect((await asked()).kind).toBe('act');
  expect(await codeOf(read(`${server.url}/check`))).toBe('challenged');
  expect(await asked()).toMatchObject({ kind: 'takeover', cause: 'challenged' });
});

test('a grant that was switched off comes back for reading, within its paths', async () => {
  const { agent } = await gateway.connect(
    { url: 'https://off.test' },
    { access: 'act', enabled: false, paths: ['/a'] },
  );
  await answer(gateway.owner, (await ask(agent, 'https://off.test/a')).id);
  expect(await grantsOf(agent)).toMatchObject([{ access: 'read', enabled: true, paths: ['/a'] }]);
  expect(await codeOf(ask(agent, 'https://off.test/b'))).toBe('path_not_granted');
});

test('a look-alike shows as punycode, and a reason stays one short plain line', async () => {
  const { id } = await ask(await gateway.addAgent(), 'https://аpple.test', `Safe\u202e\n\u0007site ${'x'.repeat(900)}`);
  const { host, domains, reason } = await show(gateway.owner, id);
  expect([host, ...domains]).toEqual(['xn--pple-43d.test', 'xn--pple-43d.test']);
  expect(reason).toMatch(/^Safe site x{290}$/);
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'binary' }), async (words) => {
      const asked = await ask(await gateway.addAgent(), 'words.test', words);
      expect((await show(gateway.owner, asked.id)).reason).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u);
    }),
    { numRuns: 20 },
  );
});

test.each([
  ['https://github.io', 'public_suffix'],
  ['http://10.0.0.1', 'private_address'],
  ['https://user:pw@creds.test', 'credentials_in_url'],
  ['file:///notes', 'scheme_not_allowed'],
])('nobody is asked for %s', async (url, code) => {
  expect(await codeOf(ask(await gateway.addAgent(), url))).toBe(code);
});

test("a login is asked for on the member's own private site only", async () => {
  const admin = await gateway.addPerson('admin');
  const { site, agent } = await gateway.connect({ url: 'https://theirs.test' });
  const { token } = await admin.client.call('POST /api/v1/agents/{id}/tokens', { id: agent.id, body: {} });
  const { id } = await ask({ client: gateway.clientFor(token) }, 'https://theirs.test');
  expect(await show(admin.client, id)).toMatchObject({ kind: 'site', site: null });
  expect((await answer(admin.client, id)).site?.id).not.toBe(site.id);

  const own = await ask(agent, 'https://theirs.test');
  expect((await show(gateway.owner, own.id)).kind).toBe('login');
  await gateway.parts.db.updateTable('sites').set({ shared: 1 }).where('id', '=', site.id).execute();
  expect(await codeOf(answer(gateway.owner, own.id, { answer: 'login', login: LOGIN }))).toBe('forbidden');

  const shared = await gateway.connect({ url: 'https://shared.test', shared: true });
  expect((await show(gateway.owner, (await ask(shared.agent, 'shared.test')).id)).kind).toBe('takeover');
});

test("a visitor, and a member who is not the agent's admin, cannot ask for a site", async () => {
  const agent = await gateway.addAgent();
  const member = await gateway.addPerson('member');
  const { token } = await member.client.call('POST /api/v1/agents/{id}/tokens', { id: agent.id, body: {} });
  expect(await codeOf(ask({ client: gateway.clientFor(token) }, 'no.test'))).toBe('forbidden');
  const start = { workspaceId: member.workspaceId, agent, memberId: null, tokenId: null, label: null };
  const call = { name: 'request_access', input: { url: 'no.test', reason: '' }, signal: new AbortController().signal };
  expect(await codeOf(callTool(gateway.parts.toolbox, await gateway.parts.toolbox.runs.start(start), call))).toBe(
    'forbidden',
  );
});

test('a login that signs in some other way settles its request', async () => {
  const { url } = await using(startPortal());
  const { site, agent } = await gateway.connect({ url });
  const { id } = await ask(agent, url);
  const waiting = waitForAnswer(gateway.parts, id, { timeoutMs: 30_000 });
  await gateway.owner.call('PUT /api/v1/sites/{id}/login', { id: site.id, body: LOGIN });
  expect(await waiting).toBe('done');
  await eventually(async () =>
    expect(await gateway.owner.call('GET /api/v1/requests', { query: { site: site.id } })).toEqual([]),
  );
});

test('what is asked for does not depend on the audit log', async () => {
  const server = await using(serve((_request, response) => response.end('<p>Open text</p>')));
  const { site, agent, read } = await gateway.connect({ url: server.url });
  const forget = () => gateway.parts.db.deleteFrom('audit').where('siteId', '=', site.id).execute();
  expect(await codeOf(read(`${server.url}/logout`))).toBe('action_link');
  await forget();
  const act = await ask(agent, server.url);
  expect(await answer(gateway.owner, act.id)).toMatchObject({ kind: 'act' });
  expect(await ask(agent, server.url)).toMatchObject({ id: act.id, text: expect.stringMatching(/^Done/) });
  await read(server.url);
  await forget();
  expect((await show(gateway.owner, (await ask(agent, server.url)).id)).kind).toBe('login');
});
