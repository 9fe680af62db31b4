import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { Client } from '../../../src/client/client.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { call, startModel } from '../../support/model.ts';
import { HOUR, invite, later, linkFor, newcomer, PASSWORD, secretOf, signIn, useLink } from './people.ts';

const gateway = useGateway();
const login = { username: 'buyer', password: 'a-password-of-the-shop' };
const me = (client: Client) => client.call('GET /api/v1/me');
const remove = (by: Client, id: string) => codeOf(by.call('DELETE /api/v1/members/{id}', { id }));
const setRole = (by: Client, id: string, role: 'admin' | 'member') =>
  codeOf(by.call('PATCH /api/v1/members/{id}', { id, body: { role } }));
const addSite = (by: Client, more = {}) =>
  by.call('POST /api/v1/sites', { body: { url: 'https://shop.example.com', login, ...more } });

async function joinElsewhere(client: Client) {
  const host = await gateway.addPerson('outsider');
  const secret = secretOf(await invite(host.client));
  const there = gateway.clientFor((await client.call('POST /api/v1/account/join', { body: { secret } })).token);
  return { host, there };
}

describe('invitations', () => {
  const answer = { email: 'invited@example.com', password: PASSWORD, name: 'Invited' };

  test('give their role once, and survive a refused try', async () => {
    const link = await invite(gateway.owner, 'admin');
    expect(await codeOf(useLink(gateway, link))).toBe('invalid_request');
    const body = { secret: secretOf(link) };
    expect(await codeOf(gateway.owner.call('POST /api/v1/account/join', { body }))).toBe('conflict');
    expect((await me(await useLink(gateway, link, answer))).member).toMatchObject({ role: 'admin', owner: false });
    expect(await codeOf(useLink(gateway, link, answer))).toBe('link_expired');
    const actions = (await gateway.owner.call('GET /api/v1/audit')).map(({ action }) => action);
    expect(actions).toEqual(expect.arrayContaining(['link.add', 'member.join', 'member.sign_in']));
  });

  test('end when withdrawn, when they expire, and when their maker is no longer an admin', async () => {
    const [demoted, removed] = [await gateway.addPerson('admin'), await gateway.addPerson('admin')];
    const links = [await invite(gateway.owner), await invite(demoted.client), await invite(removed.client)] as const;
    await gateway.owner.call('DELETE /api/v1/invitations/{id}', { id: links[0].id });
    await setRole(gateway.owner, demoted.id, 'member');
    await remove(gateway.owner, removed.id);
    for (const link of links) expect(await codeOf(useLink(gateway, link, answer))).toBe('link_expired');
    const old = await invite(gateway.owner);
    later(169 * HOUR);
    expect(await codeOf(useLink(gateway, old, answer))).toBe('link_expired');
  });

  test("do not open an existing person's account without their password", async () => {
    const { email } = await newcomer(gateway);
    const link = await invite((await gateway.addPerson('outsider')).client);
    expect(await codeOf(useLink(gateway, link, { email, password: 'not their password' }))).toBe('wrong_credentials');
    const there = await useLink(gateway, link, { email, password: PASSWORD });
    expect((await there.call('GET /api/v1/account')).workspaces).toHaveLength(2);
  });
});

describe('one person in several workspaces', () => {
  test('switches between their own only, and an API key stays where it was made', async () => {
    const person = await newcomer(gateway);
    const { host, there } = await joinElsewhere(person.client);
    const move = (by: Client, workspace: string) => by.call('POST /api/v1/account/switch', { body: { workspace } });
    const key = gateway.clientFor((await there.call('POST /api/v1/tokens', { body: { name: 'Script' } })).token);
    expect(await codeOf(move(key, person.workspace.id))).toBe('forbidden');
    expect(await codeOf(linkFor(key, (await me(key)).member.id))).toBe('forbidden');
    expect((await key.call('GET /api/v1/account')).workspaces.map(({ id }) => id)).toEqual([host.workspaceId]);
    expect(await codeOf(move(there, (await gateway.addPerson('outsider')).workspaceId))).toBe('not_found');
    const back = gateway.clientFor((await move(there, person.workspace.id)).token);
    expect((await me(back)).member.id).toBe(person.id);
    expect(await codeOf(me(there))).toBe('unauthenticated');
  });
});

describe('a reset link', () => {
  const password = 'a brand new password';

  test('must set a password, and signs the person out everywhere', async () => {
    const [admin, person] = [await gateway.addPerson('admin'), await newcomer(gateway)];
    const link = await linkFor(admin.client, person.email);
    expect(await codeOf(useLink(gateway, link))).toBe('invalid_request');
    await useLink(gateway, link, { password, email: 'taken-over@example.com' });
    expect(await codeOf(me(person.client))).toBe('unauthenticated');
    expect((await me(await signIn(gateway, person.email, password))).member.id).toBe(person.id);
  });

  test.each([
    ['another workspace', joinElsewhere],
    ['a private site', (client: Client) => addSite(client, { login: undefined })],
    ['a shared login of their own', (client: Client) => addSite(client, { shared: true })],
  ])('takes the owner for someone with %s, even if that came after the link', async (_, gain) => {
    const [admin, person] = [await gateway.addPerson('admin'), await newcomer(gateway)];
    const early = await linkFor(admin.client, person.id);
    await gain(person.client);
    expect(await codeOf(useLink(gateway, early, { password }))).toBe('forbidden');
    expect(await codeOf(linkFor(admin.client, person.id))).toBe('forbidden');
    expect(await codeOf(useLink(gateway, await linkFor(gateway.owner, person.email), { password }))).toBe(
      'not refused',
    );
  });

  test('is never made for the owner by an admin, nor for anyone by a member', async () => {
    const [admin, member] = [await gateway.addPerson('admin'), await gateway.addPerson('member')];
    expect(await codeOf(linkFor(admin.client, (await me(gateway.owner)).member.id))).toBe('forbidden');
    expect(await codeOf(linkFor(member.client, admin.id))).toBe('forbidden');
  });
});

describe('roles and removal', () => {
  test('the owner and the last admin stay', async () => {
    const [admin, alone] = [await gateway.addPerson('admin'), await gateway.addPerson('outsider')];
    const owner = (await me(gateway.owner)).member.id;
    for (const by of [admin.client, gateway.owner]) {
      expect([await remove(by, owner), await setRole(by, owner, 'member')]).toEqual(['forbidden', 'forbidden']);
    }
    expect(await remove(alone.client, alone.id)).toBe('last_admin');
    expect(await setRole(alone.client, alone.id, 'member')).toBe('last_admin');
  });

  test('two admins cannot remove each other at once', async () => {
    const one = await gateway.addPerson('outsider');
    const other = await newcomer(gateway, 'admin', one.client);
    const codes = await Promise.all([remove(one.client, other.id), remove(other.client, one.id)]);
    expect(codes.filter((code) => code === 'not refused')).toHaveLength(1);
  });

  test('removal ends tokens, wipes private secrets and hands over what was shared', async () => {
    const [admin, person] = [await gateway.addPerson('admin'), await newcomer(gateway)];
    const own = await addSite(person.client, { name: 'Own' });
    const shared = await addSite(person.client, { name: 'Team', shared: true });
    const clashing = await addSite(admin.client, { name: 'Twin' }).then(() =>
      addSite(person.client, { name: 'Twin', shared: true }),
    );
    const agent = await gateway.addAgent(person.client);
    const stored = gateway.parts.db.selectFrom('logins').select('sealed').where('id', '=', own.id);
    const { sealed } = await stored.executeTakeFirstOrThrow();
    expect(gateway.storedText().includes(sealed)).toBe(true);

    expect(await remove(admin.client, person.email)).toBe('not refused');
    expect(await codeOf(me(person.client))).toBe('unauthenticated');
    expect(await codeOf(agent.client.tool('list_sites'))).toBe('unauthenticated');
    expect(await codeOf(signIn(gateway, person.email))).toBe('wrong_credentials');
    expect(gateway.storedText().includes(sealed)).toBe(false);
    await admin.client.call('PATCH /api/v1/sites/{id}', { id: shared.id, body: { shared: false } });
    await admin.client.call('DELETE /api/v1/sites/{id}', { id: clashing.id });
    expect((await admin.client.call('GET /api/v1/agents/{id}', { id: agent.id })).editable).toBe(true);
  });

  test("removal stops the member's run, and deleting a workspace stops all of its runs", async () => {
    const model = await using(startModel(() => sleep(50, call('list_sites'))));
    async function runOf(admin: Client, member: Client) {
      const body = {
        name: 'Looper',
        instructions: 'Loop.',
        model: await model.connect(admin),
        limits: { steps: 1000 },
      };
      await member.call('POST /api/v1/definitions', { body });
      const asked = model.prompts.length;
      await member.call('POST /api/v1/runs', { body: { agent: 'Looper', task: 'Go on.' } });
      await expect.poll(() => model.prompts.length, { timeout: 30_000 }).toBeGreaterThan(asked);
    }
    async function asksNoMore() {
      const asked = model.prompts.length;
      await sleep(500);
      return model.prompts.length === asked && asked < 1000;
    }
    const [person, host] = [await gateway.addPerson('member'), await gateway.addPerson('outsider')];
    await runOf(gateway.owner, person.client);
    await remove(gateway.owner, person.id);
    await expect.poll(asksNoMore, { timeout: 30_000 }).toBe(true);
    await runOf(host.client, host.client);
    await gateway.owner.call('DELETE /api/v1/workspaces/{id}', { id: host.workspaceId });
    await expect.poll(asksNoMore, { timeout: 30_000 }).toBe(true);
  });

  test('a member may leave, and keeps their other workspaces', async () => {
    const person = await newcomer(gateway);
    const { host } = await joinElsewhere(person.client);
    expect(await remove(person.client, person.id)).toBe('not refused');
    expect((await me(await signIn(gateway, person.email))).workspace.id).toBe(host.workspaceId);
  });
});

describe('workspaces', () => {
  test('the owner makes, renames and deletes one, and nothing of it is left on disk', async () => {
    const { owner } = gateway;
    const { id } = await owner.call('POST /api/v1/workspaces', { body: { name: 'Finance' } });
    expect(await codeOf(owner.call('POST /api/v1/workspaces', { body: { name: 'finance' } }))).toBe('name_taken');
    await owner.call('PATCH /api/v1/workspaces/{id}', { id: 'finance', body: { name: 'Accounts' } });
    const there = gateway.clientFor(
      (await owner.call('POST /api/v1/account/switch', { body: { workspace: id } })).token,
    );
    expect(await me(there)).toMatchObject({ member: { role: 'admin' }, workspace: { name: 'Accounts' } });
    const person = await newcomer(gateway, 'member', there);
    await addSite(person.client);
    const sealedIn = (table: 'logins' | 'dataKeys') =>
      gateway.parts.db.selectFrom(table).select('sealed').where('workspaceId', '=', id).executeTakeFirstOrThrow();
    const traces = [(await sealedIn('logins')).sealed, (await sealedIn('dataKeys')).sealed, person.email];
    const onDisk = () => traces.filter((trace) => gateway.storedText().includes(trace));
    expect(onDisk()).toEqual(traces);

    await there.call('DELETE /api/v1/workspaces/{id}', { id });
    expect(onDisk()).toEqual([]);
    expect(await codeOf(me(person.client))).toBe('unauthenticated');
    const first = (await me(owner)).workspace.id;
    expect(await codeOf(owner.call('DELETE /api/v1/workspaces/{id}', { id: first }))).toBe('conflict');
  });
});
