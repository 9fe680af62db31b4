import type { ServerResponse } from 'node:http';
import { expect, test } from 'vitest';
import { scriptedAgent } from '../../features/runner/support.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();
const ROUNDS = 10;

test('two edits of a site at once both hold', async () => {
  const { owner } = gateway;
  const { id } = await owner.call('POST /api/v1/sites', { body: { url: 'https://edits.test' } });
  const edit = (body: object) => owner.call('PATCH /api/v1/sites/{id}', { id, body });
  for (let round = 0; round < ROUNDS; round++) {
    await edit({ shared: true, strict: false });
    await Promise.all([edit({ shared: false }), edit({ name: `name${round}` }), edit({ strict: true })]);
    expect(await owner.call('GET /api/v1/sites/{id}', { id })).toMatchObject({
      shared: false,
      name: `name${round}`,
      strict: true,
    });
  }
});

test('an admin cannot grant a site that is being made private', async () => {
  const { owner } = gateway;
  const admin = await gateway.addPerson('admin');
  for (let round = 0; round < ROUNDS; round++) {
    const agent = await gateway.addAgent(admin.client);
    const site = await owner.call('POST /api/v1/sites', { body: { url: 'https://race.test', shared: true } });
    await Promise.allSettled([
      owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared: false } }),
      admin.client.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body: {} }),
    ]);
    const newestFirst = await owner.call('GET /api/v1/audit', { query: { site: site.id } });
    expect(newestFirst[0]?.action).toBe('site.edit');
  }
});

test('two edits of a persona, a channel or a provider at once both hold', async () => {
  const { owner } = gateway;
  const { agent, model } = await scriptedAgent(gateway, ['Hello']);
  const persona = await owner.call('POST /api/v1/personas', { body: { name: 'racer', goal: 'Look' } });
  const channel = await owner.call('POST /api/v1/channels', {
    body: { kind: 'widget', name: 'racer', agent: agent.id, origins: ['https://shop.test'] },
  });
  for (let round = 0; round < ROUNDS; round++) {
    const text = `text${round}`;
    await Promise.all([
      ...[{ goal: text }, { profile: text }, { name: text }].map((body) =>
        owner.call('PATCH /api/v1/personas/{id}', { id: persona.id, body }),
      ),
      ...[{ name: text }, { greeting: text }].map((body) =>
        owner.call('PATCH /api/v1/channels/{id}', { id: channel.id, body }),
      ),
      model.connect(owner, 'openai', text),
      model.connect(owner, 'openai', text),
    ]);
    expect(await owner.call('GET /api/v1/personas/{id}', persona)).toMatchObject({
      goal: text,
      profile: text,
      name: text,
    });
    expect(await owner.call('GET /api/v1/channels/{id}', channel)).toMatchObject({ name: text, greeting: text });
    expect((await owner.call('GET /api/v1/model-providers')).filter(({ name }) => name === text)).toHaveLength(1);
  }
});

test('a new address does not bring back the password that was replaced at the same moment', async () => {
  const own = await using(startTestGateway());
  const currentPassword = 'the first password';
  const change = (body: object) => codeOf(own.owner.call('PATCH /api/v1/account', { body }));
  await change({ email: 'first@example.com', password: currentPassword });
  const wanted = [{ password: 'the second password' }, { email: 'second@example.com' }];
  const codes = await Promise.all(wanted.map((body) => change({ currentPassword, ...body })));
  const body = Object.assign(
    { email: 'first@example.com', password: currentPassword },
    ...wanted.filter((_, index) => codes[index] === 'not refused'),
  );
  expect(codes).toContain('not refused');
  expect(await codeOf(own.clientFor().call('POST /api/v1/sign-in', { body }))).toBe('not refused');
});

/** A portal whose signed-in page, once `stall` is called, answers only after some other work has been done. */
async function stallingPortal() {
  let meanwhile: (() => Promise<unknown>) | undefined;
  const home = async (_request: unknown, response: ServerResponse) => {
    const work = meanwhile;
    meanwhile = undefined;
    await work?.();
    response.end(signedInPage('<p>Private text</p>'));
  };
  const portal = await using(startPortal({ pages: { '/home': home } }));
  const stall = (work: () => Promise<unknown>) => {
    meanwhile = work;
  };
  return { portal, stall, url: `${portal.url}/home` };
}

test.each(['revoke', 'reset'] as const)('an import under way does not undo a %s', async (verb) => {
  const { portal, stall, url } = await stallingPortal();
  const { site, status } = await gateway.connect({ url });
  stall(() => gateway.owner.call(`POST /api/v1/sites/{id}/${verb}`, site));
  const importing = gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  expect(await codeOf(importing)).toBe('conflict');
  expect(await status()).toMatchObject({ status: verb === 'revoke' ? 'revoked' : 'new', hasSession: false });
});

test("a live view's save under way does not undo a revocation", async () => {
  const { portal, stall, url } = await stallingPortal();
  const { site, status, read } = await gateway.connect({ url, login: LOGIN });
  const view = await gateway.owner.call('POST /api/v1/sites/{id}/live-view', site);
  await gateway.owner.call('POST /api/v1/live-views/{id}/stored-login', view);
  expect(portal.state.signIns).toBe(1);
  stall(() => gateway.owner.call('POST /api/v1/sites/{id}/revoke', site));
  expect(await codeOf(gateway.owner.call('POST /api/v1/live-views/{id}/save', view))).toBe('conflict');
  expect(await status()).toMatchObject({ status: 'revoked', hasSession: false });
  expect(await codeOf(read(url))).toBe('site_revoked');
});

test('a sign-in under way does not undo a revocation', async () => {
  const { stall, url } = await stallingPortal();
  const { site, status, read } = await gateway.connect({ url, login: LOGIN });
  stall(() => gateway.owner.call('POST /api/v1/sites/{id}/revoke', site));
  expect(await codeOf(read(url))).toBe('conflict');
  expect(await status()).toMatchObject({ status: 'revoked', hasSession: false, hasLogin: false });
});
