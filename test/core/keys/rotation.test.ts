import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { storageFailure } from '../../../src/core/store/failure.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { ON_SQLITE } from '../../support/store.ts';
import { connectPortal, newMasterKey, openEverything, sealedRows } from './support.ts';

const rotate = ({ owner }: TestGateway, only?: 'master' | 'data') =>
  owner.call('POST /api/v1/keys/rotate', { body: { only } });

test('rotation keeps every value, and leaves no old key or old sealed value on the disk', async () => {
  const env = { ...ON_SQLITE, KEYPORTER_HOME: temporaryFolder() };
  const gateway = await startTestGateway(env);
  await connectPortal(gateway);
  await connectPortal(gateway, (await gateway.addPerson('outsider')).client);
  const opened = await openEverything(gateway);
  const oldMaster = readFileSync(join(gateway.home, 'master.key'), 'utf8').trim();
  writeFileSync(join(gateway.home, 'master.key.1.new'), oldMaster);
  const old = [
    ...(await sealedRows(gateway)),
    ...(await gateway.parts.db.selectFrom('dataKeys').selectAll().execute()),
  ];

  expect(await rotate(gateway)).toMatchObject({
    masterRotated: true,
    data: { resealed: 4, damaged: [] },
    keys: { dataKeys: [{}, {}] },
  });
  for (const gone of [oldMaster, ...old.map(({ sealed }) => sealed.slice(-30))])
    expect(gateway.storedText().includes(gone)).toBe(false);
  await gateway.close();

  expect(await codeOf(startTestGateway({ ...env, KEYPORTER_MASTER_KEY: oldMaster }))).toBe('master_key_wrong');
  const again = await using(startTestGateway(env));
  expect(await openEverything(again)).toEqual(opened);
  expect(await again.owner.call('GET /api/v1/audit/verify')).toMatchObject({ ok: true });
});

test('write-backs that race with rotations are never undone', async () => {
  const gateway = await using(startTestGateway());
  const { portal, read } = await connectPortal(gateway);
  let rotating = true;
  const rotations = (async () => {
    for (let i = 0; i < 4; i++) await Promise.all([rotate(gateway), rotate(gateway)]);
  })().finally(() => (rotating = false));
  while (rotating) expect(await read(`${portal.url}/turn`)).toContain('Turned');
  await rotations;
  expect(JSON.stringify(await openEverything(gateway))).toContain([...portal.sessions][0]);
  expect(portal.state.signIns).toBe(0);
});

test('a value sealed before a rotation is refused after it, and one read before it still opens', async () => {
  const gateway = await using(startTestGateway());
  const { db, keyring } = gateway.parts;
  await connectPortal(gateway);
  const row = await db.selectFrom('logins').selectAll().executeTakeFirstOrThrow();
  const late = await keyring.seal('logins', row, new Secret({ password: 'late' }));
  await rotate(gateway, 'data');
  const failure = await db.updateTable('logins').set({ sealed: late }).execute().catch(storageFailure);
  expect(failure).toMatchObject({ code: 'conflict' });
  expect((await keyring.unseal('logins', row)).reveal()).toHaveProperty('password');
});

test('a value stored under the old key behind the first pass is caught by the second', async () => {
  const gateway = await using(startTestGateway());
  const { db, keyring } = gateway.parts;
  await connectPortal(gateway);
  const { sealed, id } = await db.selectFrom('logins').selectAll().executeTakeFirstOrThrow();
  const seal = keyring.seal.bind(keyring);
  vi.spyOn(keyring, 'seal').mockImplementation(async (table, ...rest) => {
    if (table === 'sessions') await db.updateTable('logins').set({ sealed }).execute();
    return seal(table, ...rest);
  });
  await rotate(gateway, 'data');
  expect(await openEverything(gateway)).toHaveProperty([`logins/${id}`]);
});

test('a damaged value is named and does not stop the rest', async () => {
  const gateway = await using(startTestGateway());
  const { db } = gateway.parts;
  await connectPortal(gateway);
  const { id, sealed } = await db.selectFrom('logins').selectAll().executeTakeFirstOrThrow();
  await db
    .updateTable('logins')
    .set({ sealed: sealed.slice(0, -5) })
    .execute();
  expect((await rotate(gateway)).data).toEqual({ resealed: 1, damaged: [`logins/${id}`] });
});

test.each([1, 2])(
  'the master key file opens the data when a rotation stops after its write number %i',
  async (stopAt) => {
    // Only with SQLite does the gateway write that file.
    const env = { ...ON_SQLITE, KEYPORTER_HOME: temporaryFolder() };
    const gateway = await startTestGateway(env);
    await connectPortal(gateway);
    const opened = await openEverything(gateway);
    const { source } = gateway.parts.keyring.masters;
    const { write } = source;
    let writes = 0;
    source.write = (keys) => {
      write?.(keys);
      if (++writes === stopAt) throw new Error('Cut off');
    };
    expect(await codeOf(rotate(gateway))).toBe('internal');
    await gateway.close();
    const again = await using(startTestGateway(env));
    expect(await openEverything(again)).toEqual(opened);
    expect((await rotate(again)).keys.master.offered).toHaveLength(1);
  },
);

test.each(['FILE', 'COMMAND'])(
  'a master key from a %s is rotated without a restart, and never written',
  async (kind) => {
    const [file, oldKey, newKey] = [join(temporaryFolder(), 'key'), newMasterKey(), newMasterKey()];
    const env = {
      KEYPORTER_HOME: temporaryFolder(),
      [`KEYPORTER_MASTER_KEY_${kind}`]: kind === 'FILE' ? file : `cat ${file}`,
    };
    writeFileSync(file, oldKey);
    const gateway = await startTestGateway(env);
    await connectPortal(gateway);
    const opened = await openEverything(gateway);
    expect(await codeOf(rotate(gateway, 'master'))).toBe('conflict');
    expect(await rotate(gateway)).toMatchObject({ masterRotated: false, data: { resealed: 2 } });
    writeFileSync(file, `${newKey}\n${oldKey}\n`);
    expect(await rotate(gateway)).toMatchObject({ masterRotated: true });
    for (const key of [oldKey, newKey]) expect(gateway.storedText().includes(key)).toBe(false);
    await gateway.close();
    writeFileSync(file, newKey);
    expect(await openEverything(await using(startTestGateway(env)))).toEqual(opened);
  },
);

test('a master key from the environment stays in use until the rotation, whatever comes before it', async () => {
  const [home, oldKey, newKey] = [temporaryFolder(), newMasterKey(), newMasterKey()];
  async function withKeys<T>(keys: string, work: (gateway: TestGateway) => Promise<T>) {
    const gateway = await startTestGateway({ KEYPORTER_HOME: home, KEYPORTER_MASTER_KEY: keys });
    return work(gateway).finally(gateway.close);
  }
  await withKeys(oldKey, connectPortal);
  await withKeys(`${newKey},${oldKey}`, async (gateway) =>
    connectPortal(gateway, (await gateway.addPerson('outsider')).client),
  );
  const opened = await withKeys(oldKey, openEverything);
  await withKeys(`${newKey},${oldKey}`, (gateway) => rotate(gateway, 'master'));
  expect(await withKeys(newKey, openEverything)).toEqual(opened);
});

test.each([
  ['echo hunter2; echo hunter2 >&2; exit 3', 'master_key_missing'],
  ['echo hunter2', 'master_key_wrong'],
  ['true', 'master_key_wrong'],
])('a key command that fails is not quoted: %s', async (command, code) => {
  const error = await startTestGateway({
    KEYPORTER_HOME: temporaryFolder(),
    KEYPORTER_MASTER_KEY_COMMAND: command,
  }).catch((e) => e);
  expect([error.code, error.cause, /hunter2/.test(error.stack)]).toEqual([code, undefined, false]);
});

test("a key command gets its own variables, and none of the gateway's secrets", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('MANAGED_KEY', newMasterKey()).stubEnv('KEYPORTER_OWNER_TOKEN', 'planted');
  const KEYPORTER_MASTER_KEY_COMMAND = 'node -p "process.env.KEYPORTER_OWNER_TOKEN ?? process.env.MANAGED_KEY"';
  expect(await codeOf(using(startTestGateway({ KEYPORTER_MASTER_KEY_COMMAND })))).toBe('not refused');
});
