import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { wrap } from '../../../src/core/keys/master-keys.ts';
import { storedTables } from '../../../src/core/store/catalog.ts';
import { appliedMigrations } from '../../../src/core/store/migrate.ts';
import { importMasterKeys } from '../../../src/core/vault/key.ts';
import type { Batch } from '../../../src/features/backup/copy.ts';
import { backupLines, writeBackup } from '../../../src/features/backup/format.ts';
import { restore } from '../../../src/main/restore.ts';
import { keyporter, temporaryFolder } from '../../cli/command.ts';
import { backupOf, connectPortal, newMasterKey, openEverything } from '../../core/keys/support.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { databaseIn, installationIn } from '../../support/store.ts';

const KEY = newMasterKey();
const freshHome = async () => ({ ...(await installationIn(temporaryFolder())), KEYPORTER_MASTER_KEY: KEY });

function saved(bytes: Buffer | string, folder = temporaryFolder()) {
  writeFileSync(join(folder, 'backup'), bytes);
  return join(folder, 'backup');
}

async function madeUpBackup(migrations: string[], ...given: Batch[]) {
  const batches = (async function* () {
    yield* given;
  })();
  const [master] = importMasterKeys(new Secret(KEY));
  return saved(await buffer(backupLines((binding, key) => wrap(master, binding, key), { migrations, batches })));
}

test('the commands save a running gateway, and restore it elsewhere with its tokens and its audit chain', async () => {
  const [from, to] = [await freshHome(), await freshHome()];
  const gateway = await using(startTestGateway(from));
  const { portal, agent } = await connectPortal(gateway);
  const { head } = await gateway.owner.call('GET /api/v1/audit/verify');
  const file = join(temporaryFolder(), 'all.backup');
  expect((await keyporter(['backup', file], from)).stdout).toContain('Saved');
  expect(statSync(file).mode & 0o077).toBe(0);
  for (const hidden of [KEY, portal.host]) expect(readFileSync(file, 'utf8').includes(hidden)).toBe(false);

  expect((await keyporter(['restore', '-'], to, readFileSync(file))).stdout).toContain('Restored');
  const restored = await using(startTestGateway(to));
  expect(await openEverything(restored)).toEqual(await openEverything(gateway));
  expect((await restored.clientFor(agent.token).tool('authenticated_fetch', { url: portal.url })).text).toContain(
    'Private text',
  );
  expect((await keyporter(['key', 'rotate'], to)).stdout).toContain('The master key is unchanged');
  expect(await keyporter(['audit', 'verify', '--head', head], to)).toMatchObject({ status: 0 });
  expect((await keyporter(['audit', '--action', 'key.rotate', 'export', '--format', 'csv'], to)).stdout).toMatch(
    /^\uFEFF?id,.*\r\n.*"key.rotate".*\r\n$/,
  );
});

test('a backup is of one moment, whatever is changed or rotated while it is read', async () => {
  const gateway = await using(startTestGateway(await freshHome()));
  const { site } = await connectPortal(gateway);
  const opened = await openEverything(gateway);
  const lines = writeBackup({ ...gateway.parts, wrapKey: (...wrapping) => gateway.parts.keyring.wrapKey(...wrapping) });
  const start = [(await lines.next()).value, (await lines.next()).value].join('');
  await gateway.owner.call('POST /api/v1/keys/rotate', { body: {} });
  await gateway.owner.call('DELETE /api/v1/sites/{id}', { id: site.id });
  const env = await freshHome();
  await restore(saved(start + (await buffer(lines))), {}, env);
  expect(await openEverything(await using(startTestGateway(env)))).toEqual(opened);
});

test('a failure halfway breaks the download', async () => {
  const gateway = await using(startTestGateway());
  await gateway.parts.db.schema.createTable('zKeyless').addColumn('text', 'text').execute();
  vi.spyOn(console, 'error').mockImplementationOnce(() => undefined);
  const result = await keyporter(['backup', join(gateway.home, 'half.backup')], { KEYPORTER_HOME: gateway.home });
  expect([result.status, readdirSync(gateway.home).filter((name) => name.startsWith('half'))]).toEqual([1, []]);
});

test('an installation is replaced only when stopped, when asked, and by a whole backup', async () => {
  const env = await freshHome();
  const gateway = await startTestGateway(env);
  const bytes = await backupOf(gateway);
  await gateway.owner.call('POST /api/v1/sites', { body: { url: 'https://example.com' } });
  await expect(restore(saved(bytes), { replace: true }, env)).rejects.toThrow(/A gateway is using/);
  await gateway.close();
  const sites = async () => {
    const opened = await startTestGateway(env);
    return opened.owner.call('GET /api/v1/sites').finally(opened.close);
  };
  await expect(restore(saved(bytes), {}, env)).rejects.toThrow(/--replace/);
  expect(await codeOf(restore(saved(bytes.subarray(0, -20)), { replace: true }, env))).toBe('backup_damaged');
  expect(await sites()).toHaveLength(1);
  await restore(saved(bytes), { replace: true }, env);
  expect(await sites()).toHaveLength(0);
});

test('any cut, changed byte or missing line is noticed, and so is a wrong key', async () => {
  const env = await freshHome();
  const gateway = await using(startTestGateway(env));
  const text = (await backupOf(gateway)).toString();
  const folder = temporaryFolder();
  const check = (changed: string, settings = env) => restore(saved(changed, folder), { check: true }, settings);
  const whole = await check(text);
  expect(await codeOf(check(text, { ...env, KEYPORTER_MASTER_KEY: newMasterKey() }))).toBe('master_key_wrong');
  expect(await codeOf(restore(join(folder, 'absent'), {}, env))).toBe('invalid_request');
  const lines = text.trim().split('\n');
  for (const i of lines.keys()) expect(await codeOf(check(lines.toSpliced(i, 1).join('\n')))).toBe('backup_damaged');
  await fc.assert(
    fc.asyncProperty(fc.nat(text.length - 3), async (at) => {
      expect(await codeOf(check(text.slice(0, at)))).toBe('backup_damaged');
      // The last character of base64 has spare bits, so a few changes leave the content as it was.
      const outcome = await check(`${text.slice(0, at)}${text[at] === 'A' ? 'z' : 'A'}${text.slice(at + 1)}`).catch(
        (error) => error.code,
      );
      expect([whole, 'backup_damaged', 'master_key_wrong', 'database_too_new']).toContainEqual(outcome);
    }),
    { numRuns: 60 },
  );
});

test('a backup from a newer version is refused, and one from an older version is migrated', async () => {
  const env = await freshHome();
  expect(await codeOf(restore(await madeUpBackup(['001-access', '999-future']), {}, env))).toBe('database_too_new');
  expect(readdirSync(env.KEYPORTER_HOME)).toEqual([]);
  const workspace = { table: 'workspaces', columns: ['id', 'name', 'createdAt'], rows: [['ws_1', 'Old', '2020']] };
  await restore(await madeUpBackup(['001-access'], workspace), {}, env);
  const db = await databaseIn(env.KEYPORTER_HOME);
  expect(await appliedMigrations(db)).toContain('007-operations');
  expect(await db.selectFrom('workspaces').select('name').execute()).toEqual([{ name: 'Old' }]);
  await db.destroy();
});

test('every table can be copied, and every sealed column is one that a rotation finds', async () => {
  const { parts } = await using(startTestGateway());
  for (const { name, key, columns } of await storedTables(parts.db)) {
    expect(key, `the primary key of ${name}`).not.toEqual([]);
    const sealed = columns.filter((column) => /sealed/i.test(column));
    if (sealed.length === 0 || name === 'vault') continue;
    expect({ name, sealed, key, columns }).toMatchObject({
      sealed: ['sealed'],
      key: ['id'],
      columns: expect.arrayContaining(['workspaceId']),
    });
  }
});
