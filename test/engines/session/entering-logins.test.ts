import { describe, expect, test } from 'vitest';
import type { LoginInput } from '../../../src/contract/api/sites.ts';
import { AMY, BOB, startAccountsSite, TEXTED_CODE } from '../../support/accounts-site.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';

const gateway = useGateway();
const SEED = 'JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP';

async function connect(login?: LoginInput) {
  const server = await using(startAccountsSite());
  const connected = await gateway.connect({ url: server.home, login });
  const { id } = connected.site;
  return {
    ...connected,
    id,
    server,
    state: server.state,
    home: () => connected.read(server.home),
    enter: (body: LoginInput, untried = false) =>
      gateway.owner.call('PUT /api/v1/sites/{id}/login', { id, body, query: { untried: `${untried}` } }),
    request: async () => (await gateway.owner.call('GET /api/v1/requests', { query: { site: id, all: 'true' } }))[0],
  };
}

const answer = (id: string, login: LoginInput) =>
  gateway.owner.call('POST /api/v1/requests/{id}/answer', { id, body: { answer: 'login', login } });

describe('on a site that is signed in', () => {
  test('a login that fails is sent once, and replaces nothing', async () => {
    const { enter, home, state, server, id } = await connect(AMY);
    await home();
    await expect(enter({ password: 'a typing error' })).rejects.toMatchObject({
      code: 'wrong_password',
      message: expect.stringContaining('Incorrect username or password'),
    });
    state.isDown = true;
    const body = { name: 'Renamed', login: BOB };
    await expect(gateway.owner.call('PATCH /api/v1/sites/{id}', { id, body })).rejects.toThrow('--untried');
    state.isDown = false;
    expect(await gateway.owner.call('GET /api/v1/sites/{id}', { id })).toMatchObject({
      name: server.host,
      status: 'active',
      username: 'amy',
    });
    server.sessions.clear();
    expect(await home()).toContain('Orders of amy');
    expect(state.sent).toEqual([AMY.password, 'a typing error', BOB.password, AMY.password]);
    expect(gateway.storedText()).not.toContain('a typing error');
  });

  test("another account's login ends the imported session, in open browsers and page copies too", async () => {
    const { enter, home, tool, server, id, state } = await connect();
    await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id, body: server.cookieFor('amy') });
    const url = `${server.url}/long`;
    const { next } = await tool('authenticated_fetch', { url, max_tokens: 300 });
    expect((await tool('browser_open', { url: server.home })).text).toContain('Orders of amy');
    expect(await enter(BOB)).toMatchObject({ signedIn: true, status: 'active', username: 'bob' });
    const textOf = (call: Promise<{ text: string }>) => call.then(({ text }) => text, String);
    expect(next).toBeTruthy();
    expect(await textOf(tool('authenticated_fetch', { url, cursor: next }))).not.toContain('of amy');
    expect(await textOf(tool('browser_read'))).not.toContain('of amy');
    expect(await home()).toContain('Orders of bob');
    expect(state.sent).toEqual([BOB.password]);
  });

  test('a login that wants a second factor is stored when the person has given it', async () => {
    const { enter, home, state, status, request } = await connect(AMY);
    await home();
    state.textsCode = true;
    expect(await codeOf(enter(BOB))).toBe('code_needed');
    expect(await home()).toContain('Orders of amy');
    expect((await status()).username).toBe('amy');
    const body = { answer: 'code', code: TEXTED_CODE } as const;
    await gateway.owner.call('POST /api/v1/requests/{id}/answer', { id: (await request()).id, body });
    expect((await status()).username).toBe('bob');
    expect(await home()).toContain('Orders of bob');
  });

  test('the stored password, entered again and rejected, is not sent a third time', async () => {
    const { enter, home, state, server } = await connect(AMY);
    await home();
    state.passwords.amy = 'changed elsewhere';
    expect(await codeOf(enter(AMY))).toBe('wrong_password');
    server.sessions.clear();
    expect(await codeOf(home())).toBe('wrong_password');
    expect(await enter({ totpSecret: SEED })).toMatchObject({ signedIn: false, hasTotp: true });
    expect(state.sent).toHaveLength(2);
  });
});

test('a request stays open, with the reason, until a login has signed in', async () => {
  const { tool, server, request, state, status, home } = await connect();
  await tool('request_access', { url: server.home, reason: 'orders' });
  const { id } = await request();
  await expect(answer(id, { ...AMY, password: 'a typing error' })).rejects.toThrow('Incorrect username or password');
  expect(await request()).toMatchObject({ status: 'open', cause: 'wrong_password' });
  expect((await status()).problem?.code).toBe('wrong_password');
  expect(await codeOf(home())).toBe('wrong_password');
  await gateway.owner.call('PUT /api/v1/sites/{id}/login', {
    id: (await status()).id,
    body: AMY,
    query: { untried: 'true' },
  });
  expect((await request()).status).toBe('open');
  expect((await answer(id, AMY)).status).toBe('done');
  expect(state.sent).toEqual(['a typing error', AMY.password]);
});

test('fields are kept with the account, changed one by one, and shown by label to their owner alone', async () => {
  const { enter, id, status } = await connect({
    ...AMY,
    totpSecret: SEED,
    fields: { Realm: 'north-realm', Terms: true },
  });
  expect((await enter({ password: 'another' }, true)).fields).toEqual(['Realm', 'Terms']);
  expect(await enter({ fields: { realm: null, PIN: 'pin-value' } }, true)).toMatchObject({
    fields: ['Terms', 'PIN'],
    hasTotp: true,
  });
  expect(await enter({ provider: 'google' }, true)).toMatchObject({ fields: ['Terms', 'PIN'], username: 'amy' });
  expect(JSON.stringify(await status()) + gateway.storedText()).not.toMatch(/north-realm|pin-value/);
  const many = Object.fromEntries(Array.from({ length: 19 }, (_, n) => [`Field ${n}`, 'x']));
  await expect(enter({ fields: many }, true)).rejects.toThrow('20 fields');
  await expect(enter({ username: 'bob' }, true)).rejects.toThrow('Give the password too');

  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id, body: { shared: true } });
  const { client: admin } = await gateway.addPerson('admin');
  const asAdmin = (body: LoginInput) =>
    admin.call('PUT /api/v1/sites/{id}/login', { id, body, query: { untried: 'true' } });
  expect((await admin.call('GET /api/v1/sites/{id}', { id })).fields).toBeUndefined();
  expect(await codeOf(asAdmin({ fields: { PIN: 'theirs' } }))).toBe('invalid_request');
  expect(await asAdmin(AMY)).toMatchObject({ fields: [], hasTotp: false, provider: null });
  await asAdmin({ fields: { PIN: 'theirs' } });
  expect((await asAdmin(BOB)).fields).toEqual([]);
});

test('after a move to another origin, nothing goes to the old one and Check signs in at the new', async () => {
  const { home, server, id } = await connect(AMY);
  const moved = await using(startAccountsSite());
  const edit = (body: object) => gateway.owner.call('PATCH /api/v1/sites/{id}', { id, body });
  await edit({ signInUrl: `${server.url}/login`, domains: [server.host, moved.host] });
  await home();
  const seen = server.seen.length;
  expect(await edit({ url: moved.home })).toMatchObject({
    status: 'new',
    hasSession: false,
    signInUrl: null,
    domains: [moved.host],
  });
  expect((await gateway.owner.call('POST /api/v1/sites/{id}/check', { id })).signedIn).toBe(true);
  expect(moved.state.sent).toEqual([AMY.password]);
  expect(server.seen).toHaveLength(seen);
});
