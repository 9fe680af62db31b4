import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { moveToPostgres } from '../../../src/main/move.ts';
import { keyporter, temporaryFolder } from '../../cli/command.ts';
import { authorityFile, trustedIdentity } from '../../engines/chromium/https.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { startPortal } from '../../support/portal.ts';
import { query, startPostgres, type TestPostgres } from '../../support/postgres.ts';
import { ON_SQLITE } from '../../support/store.ts';

let postgres: TestPostgres;
beforeAll(async () => {
  postgres = await startPostgres({ tls: trustedIdentity });
});
afterAll(() => postgres.close());

test('of two nodes that start with no master key, one makes it and the other makes none', async () => {
  const KEYPORTER_DATABASE_URL = await postgres.newDatabase();
  const homes = [temporaryFolder(), temporaryFolder()];
  const start = (env: Record<string, string>) => codeOf(using(startTestGateway({ KEYPORTER_DATABASE_URL, ...env })));
  const codes = await Promise.all(homes.map((KEYPORTER_HOME) => start({ KEYPORTER_HOME })));
  expect(codes.sort()).toEqual(['master_key_missing', 'not refused']);
  expect(homes.filter((home) => existsSync(join(home, 'master.key')))).toHaveLength(1);
  expect(await start({ KEYPORTER_MASTER_KEY: randomBytes(32).toString('hex') })).toBe('master_key_wrong');
});

test('a wrong database password stops the start, and is not repeated', async () => {
  const starting = startTestGateway({
    KEYPORTER_HOME: temporaryFolder(),
    KEYPORTER_DATABASE_URL: postgres.url.replace(postgres.password, 'mistaken'),
  });
  const { message } = await starting.catch((error) => error);
  expect(message).toContain('KEYPORTER_DATABASE_URL');
  expect(message).not.toContain('mistaken');
});

test('a certificate that is not trusted is named, with the step that mends it', async () => {
  const url = `${await postgres.newDatabase()}?sslmode=verify-full`;
  const start = (KEYPORTER_DATABASE_URL: string) =>
    using(startTestGateway({ KEYPORTER_HOME: temporaryFolder(), KEYPORTER_DATABASE_URL }));
  const trusting = `${url}&sslrootcert=${authorityFile}`;
  await expect(start(url)).rejects.toThrow(/certificate is not from an authority.*sslrootcert=/);
  await expect(start(`${trusting}.gone`)).rejects.toThrow(/certificate file.*cannot be read/);
  await expect(start(trusting.replace('127.0.0.1', 'localhost'))).rejects.toThrow(/certificate is for another host/);
  expect(await codeOf(start(trusting))).toBe('not refused');
});

test('an installation moves from SQLite with its tokens, sessions and audit chain, once it has stopped', async () => {
  const portal = await using(startPortal());
  const env = { KEYPORTER_HOME: temporaryFolder(), KEYPORTER_DATABASE_URL: await postgres.newDatabase() };
  const before = await using(startTestGateway({ ...env, ...ON_SQLITE }));
  const { site, agent, read } = await before.connect({ url: `${portal.url}/home` });
  await before.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  await read(`${portal.url}/home`, { run: 'a\0b' });
  await expect(moveToPostgres(env)).rejects.toThrow('A gateway is using this database');
  await before.close();

  const wrongKey = { ...env, KEYPORTER_MASTER_KEY: randomBytes(32).toString('hex') };
  expect(await codeOf(moveToPostgres(wrongKey))).toBe('master_key_wrong');
  const { stdout, stderr, status } = await keyporter(['move-to-postgres'], env);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/Copied \d+ rows/);
  expect(stdout).not.toContain(postgres.password);
  await expect(moveToPostgres(env)).rejects.toThrow('is not empty');

  const after = await using(startTestGateway(env));
  expect(after.ownerToken.reveal()).toBe(before.ownerToken.reveal());
  const { text } = await after.clientFor(agent.token).tool('authenticated_fetch', { url: `${portal.url}/home` });
  expect(text).toContain('Private text');
  expect(await after.owner.call('GET /api/v1/audit/verify')).toMatchObject({ ok: true });
});

test("a move leaves someone else's tables alone", async () => {
  const env = { KEYPORTER_HOME: temporaryFolder(), KEYPORTER_DATABASE_URL: await postgres.newDatabase() };
  await (await startTestGateway({ ...env, ...ON_SQLITE })).close();
  await query(env.KEYPORTER_DATABASE_URL, 'create table theirs as select 1 as kept');
  await expect(moveToPostgres(env)).rejects.toThrow('is not empty');
  expect(await query(env.KEYPORTER_DATABASE_URL, 'select * from theirs')).toEqual([{ kept: 1 }]);
});
