import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test, vi } from 'vitest';
import { killRounds } from '../../bench/faults.ts';
import { startBuiltGateway } from '../../bench/gateway.ts';
import { backupOf, connectPortal } from '../core/keys/support.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { startTestGateway } from '../support/gateway.ts';
import { LOGIN } from '../support/portal.ts';
import { ON_SQLITE } from '../support/store.ts';

test('kill -9 during writes, write-back and rotation loses nothing that was acknowledged', async () => {
  const { lost, acknowledged } = await killRounds(3);
  expect(lost).toEqual([]);
  expect(acknowledged.writes).toBeGreaterThan(0);
});

test("a person's change waits for the disk, and a read does not", async () => {
  const gateway = await using(startTestGateway(ON_SQLITE));
  const { site, portal, read } = await connectPortal(gateway);
  const handle = await open(import.meta.filename);
  await handle.close();
  const datasync = vi.spyOn(Object.getPrototypeOf(handle), 'datasync');
  await read(portal.url);
  expect(datasync).not.toHaveBeenCalled();
  datasync.mockRejectedValueOnce(Object.assign(new Error('The disk failed'), { code: 'EIO' }));
  const setLogin = () => gateway.owner.call('PUT /api/v1/sites/{id}/login', { id: site.id, body: LOGIN });
  expect(await codeOf(setLogin())).toBe('storage_unavailable');
  await setLogin();
  expect(datasync).toHaveBeenCalledTimes(2);
  datasync.mockRestore();
});

test('a full database is said to be full, can still be saved, and recovers', async () => {
  const gateway = await using(startTestGateway(ON_SQLITE));
  const { portal, read } = await connectPortal(gateway);
  const fill = async (work: () => Promise<unknown>) => {
    for (let i = 0; i < 2000; i++) await work();
  };
  await sql`pragma max_page_count = 1`.execute(gateway.parts.db);
  const full = { code: 'storage_unavailable', message: expect.stringContaining('disk is full') };
  await expect(fill(() => gateway.addAgent())).rejects.toMatchObject(full);
  await expect(fill(() => read(portal.url))).rejects.toMatchObject(full);
  expect((await backupOf(gateway)).length).toBeGreaterThan(1000);
  await sql`pragma max_page_count = 1000000`.execute(gateway.parts.db);
  await gateway.addAgent();
  expect(await read(portal.url)).toContain('Private text');
  expect(await gateway.owner.call('GET /api/v1/audit/verify')).toMatchObject({ ok: true });
});

test.runIf(process.platform === 'linux')('a disk that takes no more bytes is survived', async () => {
  const { pid, owner } = await using(startBuiltGateway({ KEYPORTER_LOG_LEVEL: 'silent' }));
  const limitFiles = (bytes: string) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);
  const add = (name: string) => owner.call('POST /api/v1/agents', { body: { name } });
  await add('before');
  limitFiles('1');
  expect(await codeOf(add('during'))).toBe('storage_unavailable');
  await expect(owner.call('GET /api/v1/backup')).resolves.toHaveProperty('body');
  limitFiles('unlimited');
  await add('after');
  expect((await owner.call('GET /api/v1/agents')).map(({ name }) => name).sort()).toEqual(['after', 'before']);
});

test('no change is acknowledged while the database file is gone', async () => {
  const gateway = await using(startTestGateway(ON_SQLITE));
  const file = join(gateway.home, 'keyporter.db');
  renameSync(file, `${file}.moved`);
  expect(await codeOf(gateway.addAgent())).toBe('storage_unavailable');
  renameSync(`${file}.moved`, file);
  await gateway.addAgent();
});
