import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { migrate } from '../../src/core/store/migrate.ts';
import { openDatabase, portOf } from '../../src/main/installation.ts';
import { readSettings } from '../../src/main/settings.ts';
import { keyporter, temporaryFolder } from '../cli/command.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { startTestGateway } from '../support/gateway.ts';
import { startPortal } from '../support/portal.ts';
import { ON_SQLITE } from '../support/store.ts';

test('first start asks nothing and keeps every file to its owner, and a restart finds everything', async () => {
  const env = { KEYPORTER_HOME: join(temporaryFolder(), 'new'), KEYPORTER_OWNER_TOKEN: 'chosen-owner-token-0123' };
  const portal = await using(startPortal());
  const first = await startTestGateway(env);
  expect(first.ownerToken.reveal()).toBe(env.KEYPORTER_OWNER_TOKEN);
  const { site, agent } = await first.connect({ url: portal.url });
  await first.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  for (const file of ['', ...readdirSync(first.home)])
    expect(statSync(join(first.home, file)).mode & 0o077, file).toBe(0);
  expect(first.storedText()).not.toContain(agent.token);
  await first.close();

  const second = await using(startTestGateway({ KEYPORTER_HOME: env.KEYPORTER_HOME }));
  expect(second.ownerToken.reveal()).toBe(env.KEYPORTER_OWNER_TOKEN);
  expect((await second.clientFor(agent.token).tool('authenticated_fetch', { url: portal.url })).text).toContain(
    'Private text',
  );
});

test("a new installation leaves Cursor's port alone, and one of 0.1 stays where its clients look for it", async () => {
  const [fresh, old] = [temporaryFolder(), temporaryFolder()];
  writeFileSync(join(old, 'keyporter.db'), gunzipSync(readFileSync('test/main/fixtures/0.1.0/keyporter.db.gz')));
  const portIn = async (home: string, flags = {}) => {
    const settings = readSettings({ KEYPORTER_HOME: home }, flags);
    const db = await openDatabase(settings);
    await migrate(db);
    return portOf(settings, db).finally(() => db.destroy());
  };
  const gateway = await startTestGateway({ KEYPORTER_HOME: fresh });
  expect(await (await fetch(`${gateway.url}/callback?code=1`)).text()).toMatch(/Cursor.*--port/);
  await gateway.close();
  expect([await portIn(fresh), await portIn(old), await portIn(old, { port: 9000 })]).toEqual([8740, 8787, 9000]);
});

test('a missing or wrong master key stops the gateway, and never makes a fresh vault', async () => {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const [keyFile, moved] = [join(env.KEYPORTER_HOME, 'master.key'), join(temporaryFolder(), 'moved.key')];
  const first = await startTestGateway(env);
  await first.owner.call('POST /api/v1/sites', { body: { url: 'https://example.com' } });
  await first.close();
  renameSync(keyFile, moved);

  expect(await codeOf(startTestGateway(env))).toBe('master_key_missing');
  expect(await codeOf(startTestGateway({ ...env, KEYPORTER_MASTER_KEY: 'ab'.repeat(32) }))).toBe('master_key_wrong');
  expect(existsSync(keyFile)).toBe(false);
  for (const source of [{ KEYPORTER_MASTER_KEY_FILE: moved }, { KEYPORTER_MASTER_KEY: readFileSync(moved, 'utf8') }]) {
    const gateway = await startTestGateway({ ...env, ...source });
    expect(await gateway.owner.call('GET /api/v1/sites')).toHaveLength(1);
    await gateway.close();
  }
});

test('a database from a newer version is refused', async () => {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const gateway = await startTestGateway(env);
  await gateway.parts.db
    .insertInto('kysely_migration' as never)
    .values({ name: '999-future', timestamp: '2999' } as never)
    .execute();
  await gateway.close();
  expect(await codeOf(startTestGateway(env))).toBe('database_too_new');
});

test.each([
  [{}, { port: '80a' }, /--port must be a whole number/],
  [{ KEYPORTER_CHECK_INTERVAL: '5' }, {}, /KEYPORTER_CHECK_INTERVAL must be a time/],
  [{}, { publicUrl: 'https://example.com/keyporter' }, /--public-url must be/],
])('a bad setting is named: %j %j', (env, flags, message) => {
  expect(() => readSettings(env, flags)).toThrow(message);
});

test('a second gateway on one SQLite home is refused, and leaves the first its command line', async () => {
  const env = { KEYPORTER_HOME: temporaryFolder(), ...ON_SQLITE };
  await using(startTestGateway(env));
  const second = await keyporter(['serve', '--port', '0', '--smtp-port', '0'], env);
  expect([second.status, second.stderr]).toEqual([1, expect.stringContaining('A gateway is using')]);
  expect((await keyporter(['site', 'ls'], env)).status).toBe(0);
});
