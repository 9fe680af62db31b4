import { expect, test } from 'vitest';
import type { Client } from '../../../src/client/client.ts';
import type { Route } from '../../../src/contract/api/route.ts';
import { routes } from '../../../src/contract/api/routes.ts';
import { storedTables } from '../../../src/core/store/catalog.ts';
import type { Rule } from '../../../src/features/dependents.ts';
import { keyporter, localTo } from '../../cli/command.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startModel } from '../../support/model.ts';
import { LOGIN, startPortal } from '../../support/portal.ts';
import { define, grant } from '../runner/support.ts';

const gateway = useGateway({ KEYPORTER_CHECK_INTERVAL: '0' });

/** Nothing can depend on what these end, or it is no stored thing. */
const WITHOUT_DEPENDENTS = [
  'DELETE /api/v1/invitations/{id}',
  'DELETE /api/v1/channels/{id}/link',
  'DELETE /api/v1/sites/{id}/sign-in-steps',
  'DELETE /api/v1/write-kinds/{id}',
  'DELETE /api/v1/live-views/{id}',
  'DELETE /api/v1/live-views/{id}/passkey',
  'POST /oauth/revoke',
];

/** They go when a gateway does, which no person's removal brings about. */
const OF_GATEWAYS = ['gateways', 'claims'];

/** An impact as `kind fate`, with the names or else the count. */
async function impactOf(by: Client, path: string, input: object) {
  const { dependents } = await by.call(
    `GET /api/v1/${path}/impact` as 'GET /api/v1/agents/{id}/impact',
    input as never,
  );
  return Object.fromEntries(
    dependents.map(({ kind, fate, count, names, allowed }) => [
      `${kind} ${fate}${allowed ? '' : ' refused'}`,
      names.length > 0 ? names : count,
    ]),
  );
}

/** The actions that a piece of work adds to the log that this member sees. */
async function audited(by: Client, work: () => Promise<unknown>) {
  const [last] = await by.call('GET /api/v1/audit', { query: { limit: 1 } });
  await work();
  const rows = await by.call('GET /api/v1/audit');
  return rows
    .filter(({ id }) => id > (last?.id ?? 0))
    .map(({ action }) => action)
    .sort();
}

const schedule = (by: Client, name: string, run: object) =>
  by.call('POST /api/v1/schedules', { body: { name, cron: '@yearly', run: run as never } });

async function builtIn(by: Client) {
  const provider = await (await using(startModel(() => 'Hello.'))).connect(gateway.owner);
  return { provider, ...(await define(by, { model: provider })) };
}

test('no foreign key is left out of the rules', async () => {
  const tables = await storedTables(gateway.parts.db);
  const rules = (gateway.parts as unknown as { rules: Rule[] }).rules;
  const declared = rules.flatMap(({ on, tables }) => tables.map((table) => `${table} goes with ${on}`));
  // A row with a nearer parent is accounted for there.
  const needed = tables.flatMap(({ name, parents }) =>
    parents
      .filter((parent) => !OF_GATEWAYS.includes(parent) && (parent !== 'workspaces' || parents.length === 1))
      .map((parent) => `${name} goes with ${parent}`),
  );
  expect(needed.length).toBeGreaterThan(60);
  const advice = "add a `rule` or `partsOf` to the `dependents` of the table's feature";
  expect(
    needed.filter((key) => !declared.includes(key)),
    advice,
  ).toEqual([]);
});

test('no route that deletes or resets is left out', () => {
  const unmarked = Object.entries<Route>(routes)
    .filter(([key, { destroys }]) => /^DELETE |\/(reset|revoke|remove|delete|clear)$/.test(key) && !destroys)
    .map(([key]) => key);
  expect(unmarked.sort(), 'mark it with `destroys`').toEqual(WITHOUT_DEPENDENTS.sort());
});

test("a member cannot delete an agent from under an admin's channel or others' work, and an admin is told all", async () => {
  const [maker, user] = [await gateway.addPerson('member'), await gateway.addPerson('member')];
  const { agent } = await builtIn(maker.client);
  const { id } = agent;
  const site = await user.client.call('POST /api/v1/sites', { body: { url: 'secret.test' } });
  await grant(user.client, agent, site);
  const body = { kind: 'widget', name: 'Help', agent: id, origins: ['https://shop.test'] } as const;
  await gateway.owner.call('POST /api/v1/channels', { body: body as never });
  for (const { client } of [maker, user]) await client.call('POST /api/v1/conversations', { body: { agent: id } });
  const nightly = await schedule(user.client, 'Nightly', { agent: id, task: 'Look.' });

  expect(await impactOf(maker.client, 'agents/{id}', { id })).toEqual({
    'channel deleted refused': ['Help'],
    'schedule paused refused': 1,
    'grant deleted': 1,
    'conversation deleted': 1,
    'conversation deleted refused': 1,
  });
  await expect(maker.client.call('DELETE /api/v1/agents/{id}', { id })).rejects.toMatchObject({
    code: 'forbidden',
    message: expect.stringContaining('1 channel: Help; 1 schedule; 1 conversation'),
  });
  expect(await user.client.call('GET /api/v1/conversations')).toHaveLength(1);
  expect((await user.client.call('GET /api/v1/schedules/{id}', nightly)).paused).toBe(false);

  const removal = async () => {
    const { stderr, status } = await keyporter(['agent', 'rm', id], localTo(gateway.url, gateway.ownerToken.reveal()));
    expect([status, stderr]).toEqual([
      0,
      'Deleted:\n  1 channel: Help\n  1 grant\n  2 conversations\nPaused:\n  1 schedule: Nightly\n',
    ]);
  };
  expect(await audited(gateway.owner, removal)).toEqual([
    'agent.remove',
    'channel.remove',
    'conversation.remove',
    'conversation.remove',
    'schedule.pause',
  ]);
  expect((await user.client.call('GET /api/v1/audit'))[0]).toMatchObject({
    action: 'grant.remove',
    site: { id: site.id },
  });
  expect(await user.client.call('GET /api/v1/schedules/{id}', nightly)).toMatchObject({ paused: true, nextAt: null });
});

test('a reset names the other agents that it signs out, and leaves what is not the caller’s', async () => {
  const portal = await using(startPortal());
  const [maker, other] = [await gateway.addPerson('member'), await gateway.addPerson('member')];
  const mine = await gateway.connect({ url: `${portal.url}/home`, name: 'Mine', login: LOGIN }, {}, maker.client);
  const { id } = mine.agent;
  await maker.client.call('PUT /api/v1/sites/{id}/session', { id: mine.site.id, body: portal.stateFile() });
  const second = await gateway.addAgent(maker.client);
  await grant(maker.client, second, mine.site);
  const body = { url: 'theirs.test', name: 'Theirs', shared: true, login: LOGIN, agents: [id] };
  await other.client.call('POST /api/v1/sites', { body });

  expect(await impactOf(maker.client, 'agents/{id}/reset', { id })).toEqual({
    'site signed-out': ['Mine'],
    'site kept': ['Theirs'],
    'agent signed-out': expect.arrayContaining([second.name]),
  });
  expect((await mine.status()).hasSession).toBe(true);
  expect(await audited(maker.client, () => maker.client.call('POST /api/v1/agents/{id}/reset', { id }))).toEqual([
    'agent.reset',
    'agent.sign-out',
    'agent.sign-out',
    'site.reset',
  ]);
  expect((await mine.status()).hasSession).toBe(false);
});

test("a removed member's shared login goes with them, and what stays is passed on", async () => {
  const { id, client } = await gateway.addPerson('member');
  const shared = await gateway.connect({ url: 'books.test', name: 'Books', shared: true, login: LOGIN }, {}, client);
  const restored = await client.call('POST /api/v1/sites', { body: { url: 'crm.test', shared: true, login: LOGIN } });
  await gateway.owner.call('PUT /api/v1/sites/{id}/login', {
    id: restored.id,
    body: LOGIN,
    query: { untried: 'true' },
  });
  await client.call('POST /api/v1/sites', { body: { url: 'diary.test', login: LOGIN } });
  await client.call('POST /api/v1/personas', { body: { name: 'Pat', goal: 'Buy' } });

  expect(await impactOf(gateway.owner, 'members/{id}', { id })).toEqual({
    'agent cut-off': [shared.agent.name],
    'agent passed-on': [shared.agent.name],
    'site deleted': 1,
    'site passed-on': expect.arrayContaining(['Books', 'crm.test']),
    'persona passed-on': ['Pat'],
    'login deleted': ['Books'],
    'token deleted': 2,
  });
  expect(await audited(gateway.owner, () => gateway.owner.call('DELETE /api/v1/members/{id}', { id }))).toEqual(
    expect.arrayContaining([
      'login.remove',
      'site.revoke',
      'site.remove',
      'site.pass-on',
      'token.end',
      'member.remove',
    ]),
  );
  expect(JSON.stringify(await gateway.owner.call('GET /api/v1/audit'))).not.toContain('diary');
  const show = (site: { id: string }) => gateway.owner.call('GET /api/v1/sites/{id}', { id: site.id });
  expect(await show(shared.site)).toMatchObject({
    status: 'revoked',
    hasLogin: false,
    agents: [{ id: shared.agent.id }],
  });
  expect(await show(restored)).toMatchObject({ status: 'new', hasLogin: true });
  const heir = (await gateway.owner.call('GET /api/v1/me')).member.id;
  const agent = await gateway.parts.db.selectFrom('agents').selectAll().where('id', '=', shared.agent.id).execute();
  expect(agent).toMatchObject([{ creatorId: heir }]);
});

test('a provider, a server, a site, a grant, a persona, a token and a host each list what works through them', async () => {
  const { owner } = gateway;
  const { agent, provider } = await builtIn(owner);
  await owner.call('POST /api/v1/private-hosts', { body: { host: 'wiki.test:8080' } });
  await owner.call('PUT /api/v1/mcp-servers/{name}', { name: 'notes', body: { url: 'http://wiki.test:8080/mcp' } });
  const body = { name: agent.name, instructions: 'Be brief.', model: provider, mcpServers: ['notes'] };
  await owner.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  const wiki = { url: 'http://wiki.test:8080', name: 'Wiki', login: LOGIN, agents: [agent.id] };
  const site = await owner.call('POST /api/v1/sites', { body: wiki });
  await schedule(owner, 'Weekly', { agent: agent.id, task: 'Look.' });
  const persona = await owner.call('POST /api/v1/personas', { body: { name: 'Sam', goal: 'Buy' } });
  await schedule(owner, 'Visit', { target: 'https://visited.test', personas: ['Sam'], model: provider });

  const weekly = { 'schedule cut-off': ['Weekly'] };
  const through = { 'agent cut-off': [agent.name], ...weekly };
  expect(await impactOf(owner, 'model-providers/{name}', { name: provider })).toEqual({
    ...through,
    'schedule cut-off': ['Weekly', 'Visit'],
  });
  expect(await impactOf(owner, 'mcp-servers/{name}', { name: 'notes' })).toEqual(through);
  expect(await impactOf(owner, 'sites/{id}/revoke', site)).toEqual({ ...through, 'login deleted': 1 });
  expect(await impactOf(owner, 'sites/{id}', site)).toEqual({
    ...weekly,
    'login deleted': 1,
    'grant deleted': [agent.name],
  });
  expect(await impactOf(owner, 'agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id })).toEqual(weekly);
  expect(await impactOf(owner, 'personas/{id}', persona)).toEqual({ 'schedule paused': ['Visit'] });
  expect(await impactOf(owner, 'private-hosts/{host}', { host: 'wiki.test:8080' })).toEqual({
    'site cut-off': ['Wiki'],
    'mcp-server cut-off': ['notes'],
  });

  const outside = await gateway.addAgent();
  await outside.client.tool('list_sites');
  expect(await impactOf(owner, 'agents/{id}/tokens', { id: outside.id })).toEqual({
    'token deleted': [outside.name],
    'run stopped': 1,
  });
  expect(await codeOf(outside.client.tool('list_sites'))).toBe('not refused');
});

test('what a member is told that they may do is what the gateway lets them do', async () => {
  const [member, admin] = [await gateway.addPerson('member'), await gateway.addPerson('admin')];
  const asked = ['GET /api/v1/sites', 'GET /api/v1/channels', 'GET /api/v1/workspaces'] as const;
  for (const [by, count] of [
    [member.client, 1],
    [admin.client, 2],
    [gateway.owner, 3],
  ] as const) {
    const { operations } = await by.call('GET /api/v1/me');
    const codes = await Promise.all(asked.map((operation) => codeOf(by.call(operation))));
    expect(asked.filter((operation) => operations.includes(operation))).toEqual(asked.slice(0, count));
    expect(asked.filter((_, place) => codes[place] === 'not refused')).toEqual(asked.slice(0, count));
  }
  const mayOf = async (by: Client, of: { id: string }) =>
    (await by.call('GET /api/v1/members')).find(({ id }) => id === of.id)?.may;
  expect(await mayOf(member.client, admin)).toEqual({ setRole: false, resetPassword: false, remove: false });
  expect(await mayOf(admin.client, member)).toEqual({ setRole: true, resetPassword: true, remove: true });
  await member.client.call('POST /api/v1/sites', { body: { url: 'own.test' } });
  expect(await mayOf(admin.client, member)).toMatchObject({ resetPassword: false });
  const alone = await gateway.addPerson('outsider');
  expect(await mayOf(alone.client, alone)).toEqual({ setRole: false, resetPassword: false, remove: false });
});
