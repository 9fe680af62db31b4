import { expect, onTestFinished, test, vi } from 'vitest';
import type { GrantInput } from '../../../src/contract/api/agents.ts';
import type { Scope } from '../../../src/core/policy/scope.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { LOGIN, type Portal, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();

async function connect(portal: Portal, settings = {}, by = gateway.owner) {
  const connected = await gateway.connect({ url: portal.url, ...settings }, {}, by);
  const { site, agent } = connected;
  await by.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const grant = (body: GrantInput) =>
    by.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body });
  const rows = () => by.call('GET /api/v1/audit', { query: { agent: agent.id, action: 'authenticated_fetch' } });
  return { ...connected, grant, rows };
}

test('each refusal has its own code and one audit row, and comes before anything is decrypted or sent', async () => {
  const portal = await using(startPortal());
  const { site, agent, read, grant, rows } = await connect(portal);
  await gateway.owner.call('PUT /api/v1/sites/{id}/login', { id: site.id, body: LOGIN });
  const ids = { id: agent.id, siteId: site.id };
  // A real revocation deletes the secrets, which would leave nothing to decrypt even without the check.
  const setStatus = (status: 'revoked' | 'active') =>
    gateway.parts.db.updateTable('sites').set({ status }).where('id', '=', site.id).execute();
  const changes: [string, () => Promise<unknown>][] = [
    ['site_revoked', () => setStatus('revoked')],
    ['path_not_granted', () => setStatus('active').then(() => grant({ paths: ['/other'] }))],
    ['grant_expired', () => gateway.expireGrants(agent)],
    ['grant_disabled', () => grant({ enabled: false })],
    ['grant_missing', () => gateway.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', ids)],
  ];
  const unseal = vi.spyOn(gateway.parts.keyring, 'unseal');
  portal.seen.length = 0;
  for (const [code, change] of changes) {
    await change();
    expect(await codeOf(read(`${portal.url}/a`))).toBe(code);
  }
  expect(unseal).not.toHaveBeenCalled();
  expect(portal.seen).toEqual([]);
  expect((await rows()).reverse().map(({ decision, reason }) => [decision, reason])).toEqual(
    changes.map(([code]) => ['refused', code]),
  );

  await grant({});
  expect(await read(`${portal.url}/a`)).toContain('Private text');
  expect(unseal).toHaveBeenCalled();
  unseal.mockRestore();
});

test('a member who may not edit a site is refused its files before anything is decrypted, and the row says so', async () => {
  const portal = await using(startPortal());
  const { site } = await connect(portal, { shared: true });
  onTestFinished(() => gateway.owner.call('DELETE /api/v1/sites/{id}', site));
  await gateway.owner.call('PUT /api/v1/sites/{id}/login', { id: site.id, body: LOGIN });
  const [member, admin] = [await gateway.addPerson('member'), await gateway.addPerson('admin')];
  const save = ({ client }: typeof member) =>
    codeOf(client.call('POST /api/v1/files', { body: { url: `${portal.url}/a` } }));
  const unseal = vi.spyOn(gateway.parts.keyring, 'unseal');
  expect(await save(member)).toBe('forbidden');
  expect(unseal).not.toHaveBeenCalled();
  unseal.mockRestore();
  expect(await save(admin)).toBe('not refused');
  const rows = await gateway.owner.call('GET /api/v1/audit', { query: { site: site.id, action: 'file.save' } });
  expect(rows.map(({ decision, memberId }) => [decision, memberId])).toEqual([
    ['allowed', admin.id],
    ['refused', member.id],
  ]);
});

test("showing a site's address opens its login only under a lease", async () => {
  const { site } = await gateway.connect({ url: 'https://address.test' });
  await gateway.owner.call('PUT /api/v1/sites/{id}/address', { id: site.id, body: { passwordless: true } });
  const leases = () =>
    gateway.owner.call('GET /api/v1/audit', { query: { site: site.id, action: 'site.read-address' } });
  const before = (await leases()).length;
  expect((await gateway.owner.call('GET /api/v1/sites/{id}/address', site)).passwordless).toBe(true);
  expect(await leases()).toHaveLength(before + 1);
});

test('a scope is worked out at every call, and closes a browser that it no longer covers', async () => {
  const portal = await using(startPortal());
  const { site, agent, read, tool } = await connect(portal);
  let scope: Scope = {};
  gateway.parts.narrowers.push(async (caller) => (caller.agent?.id === agent.id ? scope : {}));
  const outcomes: [Scope, string][] = [
    [{ sites: [] }, 'grant_missing'],
    [{ listed: [] }, 'site_not_listed'],
    [{ logins: [] }, 'login_required'],
    [{ sites: [site.id], listed: [site.id], logins: [site.id] }, 'not refused'],
  ];
  for (const [next, code] of outcomes) {
    scope = next;
    expect(await codeOf(read(portal.url))).toBe(code);
  }
  await tool('browser_open', { url: portal.url });
  scope = { logins: [] };
  await vi.waitFor(() => expect(gateway.parts.browsers.counts.open).toBe(0), { timeout: 20_000 });
});

test('path limits cover redirects, and a revocation ends paging', async () => {
  const long = signedInPage(Array.from({ length: 500 }, (_, row) => `<p>Row ${row}</p>`).join(''));
  const portal = await using(
    startPortal({
      pages: {
        '/open/hop': (_, response) => response.writeHead(302, { location: '/closed' }).end(),
        '/open/long': (_, response) => response.end(long),
      },
    }),
  );
  const { read, tool, grant } = await connect(portal);
  await grant({ paths: ['/open'] });
  expect(await codeOf(read(`${portal.url}/open/hop`))).toBe('path_not_granted');
  expect(portal.seen.map(({ url }) => url)).not.toContain('/closed');

  const url = `${portal.url}/open/long`;
  const { next } = await tool('authenticated_fetch', { url, max_tokens: 300 });
  expect(await read(url, { cursor: next })).toContain('Row 499');
  expect(await codeOf(read(url, { cursor: next, run: 'another' }))).toBe('invalid_cursor');
  await grant({ enabled: false });
  expect(await codeOf(read(url, { cursor: next }))).toBe('grant_disabled');
});

test("a private site's session serves only its creator's runs, and a shared one's serves all", async () => {
  const portal = await using(startPortal());
  const { site, agent, read } = await connect(portal);
  const colleague = await gateway.addPerson('admin');
  const { token } = await colleague.client.call('POST /api/v1/agents/{id}/tokens', { id: agent.id, body: {} });
  const readAsColleague = () => gateway.clientFor(token).tool('authenticated_fetch', { url: portal.url });

  expect(await read(portal.url)).toContain('Private text');
  portal.seen.length = 0;
  expect(await codeOf(readAsColleague())).toBe('login_required');
  expect(portal.seen.map(({ headers }) => headers.cookie)).toEqual([undefined, undefined]);
  expect(await colleague.client.call('GET /api/v1/sites')).toEqual([]);
  expect(JSON.stringify(await colleague.client.call('GET /api/v1/audit'))).not.toContain(site.id);

  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared: true } });
  expect((await readAsColleague()).text).toContain('Private text');
  const outsider = await gateway.addAgent((await gateway.addPerson('outsider')).client);
  expect(await codeOf(outsider.client.tool('authenticated_fetch', { url: portal.url, site: site.id }))).toBe(
    'grant_missing',
  );
});

test('two accounts on one website are never mixed up', async () => {
  const portal = await using(startPortal());
  const [first, second] = [await connect(portal), await connect(portal)];
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
    id: first.agent.id,
    siteId: second.site.id,
    body: {},
  });
  await gateway.owner.call('POST /api/v1/sites/{id}/revoke', { id: first.site.id });
  expect(await codeOf(first.read(portal.url))).toBe('site_ambiguous');
  expect(await first.read(portal.url, { site: second.site.name })).toContain('Private text');
});

test("widening a site takes the person who stored its secret, or the login again, which drops the other's session", async () => {
  const portal = await using(startPortal());
  const { site } = await connect(portal, { shared: true });
  const admin = await gateway.addPerson('admin');
  const edit = (body: object, by = admin.client) => by.call('PATCH /api/v1/sites/{id}', { id: site.id, body });
  for (const body of [
    { domains: ['evil.test'] },
    { signInOrigins: ['https://evil.test'] },
    { url: 'https://evil.test' },
  ]) {
    expect(await codeOf(edit(body))).toBe('widening_needs_secret');
  }
  expect((await edit({ name: 'Renamed' })).hasSession).toBe(true);
  expect((await edit({ domains: ['own.test'] }, gateway.owner)).hasSession).toBe(true);
  expect(await edit({ domains: ['new.test'], login: LOGIN })).toMatchObject({ hasLogin: true, status: 'active' });
  const sessions = gateway.parts.db.selectFrom('sessions').select('storedBy').where('id', '=', site.id);
  expect(await sessions.execute()).toEqual([{ storedBy: admin.id }]);
});

test('signed-out state is kept for each agent and member, until the agent is reset', async () => {
  const portal = await using(
    startPortal({
      wall: ({ headers }, response) =>
        response.setHeader('set-cookie', 'seen=1').end(`<p>Cookie: ${headers.cookie ? 'yes' : 'no'}</p>`),
    }),
  );
  const { site, agent, read } = await gateway.connect({ url: portal.url });
  const other = await gateway.addAgent();
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: other.id, siteId: site.id, body: {} });
  await read(portal.url);
  expect(await read(portal.url, { run: 'later' })).toContain('Cookie: yes');
  expect((await other.client.tool('authenticated_fetch', { url: portal.url })).text).toContain('Cookie: no');
  await gateway.owner.call('POST /api/v1/agents/{id}/reset', { id: agent.id });
  expect(await read(portal.url)).toContain('Cookie: no');
});
