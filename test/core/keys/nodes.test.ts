import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { restore } from '../../../src/main/restore.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { query, startPostgres, type TestPostgres } from '../../support/postgres.ts';
import { ON_SQLITE } from '../../support/store.ts';
import { backupOf, connectPortal, newMasterKey, openEverything } from './support.ts';

let postgres: TestPostgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

const rotate = ({ owner }: TestGateway, only?: 'master' | 'data') =>
  owner.call('POST /api/v1/keys/rotate', { body: { only } });

/** Two nodes, each with a master key file of its own. */
async function twoNodes() {
  const [url, key] = [await postgres.newDatabase(), newMasterKey()];
  async function node() {
    const file = join(temporaryFolder(), 'key');
    writeFileSync(file, key);
    return {
      ...(await using(startTestGateway({ KEYPORTER_DATABASE_URL: url, KEYPORTER_MASTER_KEY_FILE: file }))),
      file,
    };
  }
  return { url, key, one: await node(), two: await node() };
}

test('the master key is rotated only once every node has it', async () => {
  const { key, one, two } = await twoNodes();
  await connectPortal(one);
  const [opened, next] = [await openEverything(one), newMasterKey()];
  writeFileSync(one.file, `${next},${key}`);
  await expect(rotate(one)).rejects.toThrow(/missing on 1 of the nodes/);
  writeFileSync(two.file, `${next},${key}`);
  expect(await rotate(one)).toMatchObject({ masterRotated: true });
  for (const { file } of [one, two]) writeFileSync(file, next);
  expect(await openEverything(two)).toEqual(opened);
  await vi.waitFor(() => expect(two.parts.keyring.masters.heldIds).toHaveLength(1), { timeout: 20_000 });
});

test('both nodes rotate, write back and extend the audit chain at once, and nothing is lost', async () => {
  const { one, two } = await twoNodes();
  const { portal, agent } = await connectPortal(one);
  for (let round = 0; round < 6; round++) {
    const rotations = Promise.allSettled([rotate(one, 'data'), rotate(two, 'data')]);
    for (const node of [one, two, one, two]) {
      const read = node.clientFor(agent.token).tool('authenticated_fetch', { url: `${portal.url}/turn` });
      expect((await read).text).toContain('Turned');
    }
    for (const outcome of await rotations)
      if (outcome.status === 'rejected') expect(outcome.reason.code).toBe('conflict');
    const verified = await Promise.all([one, two].map(({ owner }) => owner.call('GET /api/v1/audit/verify')));
    expect(verified.map(({ problems }) => problems)).toEqual([[], []]);
  }
  expect(await rotate(two, 'data')).toMatchObject({ data: { damaged: [] }, keys: { dataKeys: [{}] } });
  expect(portal.state.signIns).toBe(0);
});

test('PostgreSQL too refuses a value under a key that is gone, and an edit of its audit rows is found', async () => {
  const { url, one } = await twoNodes();
  await connectPortal(one);
  const { db } = one.parts;
  const { sealed } = await db.selectFrom('logins').select('sealed').executeTakeFirstOrThrow();
  await rotate(one, 'data');
  await expect(db.updateTable('logins').set({ sealed }).execute()).rejects.toThrow(/retired key/);
  await query(url, "update audit set detail = 'other' where id = 1");
  expect(await one.owner.call('GET /api/v1/audit/verify')).toMatchObject({
    problems: [expect.stringMatching(/^Row 1 /)],
  });
});

test('a backup goes from SQLite to PostgreSQL and back', async () => {
  const key = { KEYPORTER_MASTER_KEY: newMasterKey() };
  let gateway = await using(startTestGateway({ ...key, ...ON_SQLITE }));
  await connectPortal(gateway);
  const opened = await openEverything(gateway);
  for (const database of [{ KEYPORTER_DATABASE_URL: await postgres.newDatabase() }, ON_SQLITE]) {
    const [env, file] = [{ ...key, ...database, KEYPORTER_HOME: temporaryFolder() }, join(temporaryFolder(), 'backup')];
    writeFileSync(file, await backupOf(gateway));
    await restore(file, {}, env);
    gateway = await using(startTestGateway(env));
    await gateway.addAgent();
    expect(await openEverything(gateway)).toEqual(opened);
    expect(await gateway.owner.call('GET /api/v1/audit/verify')).toMatchObject({ ok: true });
  }
});

test('while the database is down a node says so, and afterwards it goes on', async () => {
  const { one } = await twoNodes();
  const { portal, read } = await connectPortal(one);
  await postgres.stop();
  const codes = await Promise.all([read(portal.url), one.owner.call('GET /readyz')].map(codeOf));
  await postgres.start();
  expect(codes).toEqual(['storage_unavailable', 'storage_unavailable']);
  expect(await read(portal.url)).toContain('Private text');
  expect(await one.owner.call('GET /api/v1/audit/verify')).toMatchObject({ ok: true });
});
