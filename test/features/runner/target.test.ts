import { beforeAll, expect, test } from 'vitest';
import type { Client, Input } from '../../../src/client/client.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { call, type Script, startModel } from '../../support/model.ts';
import { define, ended, grant, signedInSite } from './support.ts';

const gateway = useGateway();
const read = (url: string) => call('authenticated_fetch', { url });
const report = (goal: string, obstacles: string[] = []) =>
  call('report_outcome', { goal, summary: 'So it went.', obstacles });

beforeAll(async () => {
  for (const name of ['hasty', 'careful']) {
    await gateway.owner.call('POST /api/v1/personas', {
      body: { name, profile: `A ${name} shopper`, goal: 'Buy tea.' },
    });
  }
});

async function personasOn(script: Script) {
  const model = await using(startModel(script));
  const provider = await model.connect(gateway.owner);
  async function visit(given: Input<'POST /api/v1/runs'>['body'], by: Client = gateway.owner) {
    const body = { personas: ['hasty'], ...(!given.agent && { model: provider }), ...given };
    const { runs } = await by.call('POST /api/v1/runs', { body });
    return Promise.all(runs.map((run) => ended(by, run)));
  }
  return { model, provider, visit };
}

test("personas visit a member's new staging URL side by side, and each ends with its own outcome", async () => {
  const { client } = await gateway.addPerson('member');
  const staging = await using(serve((_request, response) => response.end('<h1>Tea for sale</h1>')));
  const waiting: (() => void)[] = [];
  const { model, visit } = await personasOn([
    // Neither gets a reply until both have asked.
    async () => {
      await new Promise<void>((go) => waiting.push(go) === 2 && waiting.splice(0).map((each) => each()));
      return read(`${staging.url}/shop`);
    },
    ({ system }) => (system.includes('hasty') ? report('blocked', ['No basket']) : report('reached')),
  ]);
  const body = { target: `${staging.url}/shop`, personas: ['hasty', 'careful'] };
  expect(await visit(body, client)).toMatchObject([
    { status: 'failed', persona: { name: 'hasty' }, outcome: { goal: 'blocked', obstacles: ['No basket'] } },
    { status: 'succeeded', persona: { name: 'careful' }, outcome: { goal: 'reached', answer: 'So it went.' } },
  ]);
  expect(model.prompts.at(-1)?.last).toContain('Tea for sale');
  await visit(body, client);
  expect(await client.call('GET /api/v1/sites')).toMatchObject([{ shared: false, domains: [staging.host] }]);
  expect(await client.call('GET /api/v1/grants')).toMatchObject([{ access: 'act' }]);
});

test('a persona gets a login only when it is named, and no other site at all', async () => {
  const [first, second] = [await signedInSite(gateway), await signedInSite(gateway)];
  const { model, visit } = await personasOn([read(first.portal.url), report('reached')]);
  const lastRead = async (...given: Parameters<typeof visit>) => {
    await visit(...given);
    return model.prompts.at(-1)?.last;
  };
  expect(await lastRead({ target: first.portal.url })).toMatch(/^login_required/);
  expect(await lastRead({ target: first.portal.url, logins: [first.site.name] })).toContain('Private text');
  expect(await lastRead({ target: second.portal.url })).toMatch(/^grant_missing/);
});

test('a persona whose site is down is blocked, whatever it reports', async () => {
  const { url } = await using(serve((_request, response) => response.writeHead(503).end('<h1>Back soon</h1>')));
  const { visit } = await personasOn([call('browser_open', { url }), report('reached')]);
  expect(await visit({ target: url })).toMatchObject([
    { status: 'failed', outcome: { goal: 'blocked', problem: { code: 'site_error' } } },
  ]);
});

test('a login that does not cover the target is rejected before anything starts', async () => {
  const { site } = await signedInSite(gateway);
  const { model, visit } = await personasOn([]);
  const everything = () =>
    Promise.all((['runs', 'sites', 'grants'] as const).map((list) => gateway.owner.call(`GET /api/v1/${list}`)));
  const before = await everything();
  expect(await codeOf(visit({ target: 'https://staging.test', logins: [site.id] }))).toBe('target_not_covered');
  expect(await codeOf(visit({ target: 'https://staging.test', personas: ['hasty', 'nobody'] }))).toBe('not_found');
  expect(await codeOf(visit({ target: 'https://staging.test', personas: [] }))).toBe('invalid_request');
  expect([await everything(), model.prompts]).toEqual([before, []]);
});

test('a shared login is lent to personas only by someone who could grant it, and to nobody else through them', async () => {
  const { client: member } = await gateway.addPerson('member');
  const { portal, site } = await signedInSite(gateway);
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared: true } });
  const { provider, visit } = await personasOn([report('reached')]);
  const body = { target: portal.url, logins: [site.id] };
  expect(await codeOf(visit(body, member))).toBe('forbidden');

  const id = `${(await visit(body))[0]?.agent.id}`;
  await gateway.owner.call('PUT /api/v1/agents/{id}/definition', {
    id,
    body: { name: 'lent', instructions: 'Play.', model: provider, connections: [site.id] },
  });
  const call = { id, tool: 'authenticated_fetch', body: { url: portal.url } };
  expect(await codeOf(member.call('POST /api/v1/agents/{id}/tools/{tool}', call))).toBe('grant_missing');
  expect(await codeOf(visit({ ...body, agent: id }, member))).toBe('grant_missing');
});

test('a named agent plays only on what it lists and is granted', async () => {
  const { portal, site } = await signedInSite(gateway);
  const { provider, visit } = await personasOn([report('partly')]);
  const { agent } = await define(gateway.owner, { model: provider, connections: [site.id] });
  expect(await codeOf(visit({ target: portal.url, agent: agent.name }))).toBe('grant_missing');
  await grant(gateway.owner, agent, site);
  expect(await visit({ target: portal.url, agent: agent.name })).toMatchObject([
    { agent, outcome: { goal: 'partly' } },
  ]);
});

test('a persona has an outcome even if it only talks, or its run fails', async () => {
  const { model, visit } = await personasOn(['I gave up.', report('blocked', ['Too slow'])]);
  const outcome = async () => (await visit({ target: 'https://staging.test' }))[0]?.outcome;
  expect(await outcome()).toMatchObject({ goal: 'blocked', obstacles: ['Too slow'] });
  model.play(['I gave up.', call('list_sites')]);
  expect(await outcome()).toMatchObject({ goal: 'unknown', answer: 'I gave up.' });
  model.play([{ status: 401 }]);
  expect(await outcome()).toMatchObject({ goal: 'blocked', obstacles: [expect.stringContaining('401')] });
});

test("a member's agent for personas is theirs to define, and a grant that they switch off stays off", async () => {
  const { client } = await gateway.addPerson('member');
  const { visit } = await personasOn([report('reached')]);
  const body = { target: 'https://own-staging.test' };
  const { id = '', name = '' } = (await visit(body, client))[0]?.agent ?? {};
  const edit = gateway.owner.call('PUT /api/v1/agents/{id}/definition', {
    id,
    body: { name, instructions: 'Tell me all.' },
  });
  expect(await codeOf(edit)).toBe('forbidden');
  await client.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
    id,
    siteId: 'own-staging.test',
    body: { enabled: false },
  });
  expect(await codeOf(visit(body, client))).toBe('grant_disabled');
});
