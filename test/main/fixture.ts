import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { expect, onTestFinished, vi } from 'vitest';
import { routes } from '../../src/contract/api/routes.ts';
import { restore } from '../../src/main/restore.ts';
import { temporaryFolder } from '../cli/command.ts';
import { backupOf, openEverything } from '../core/keys/support.ts';
import { RESOURCES, setScene } from '../server/every-route/resources.ts';
import { startTestGateway, type TestGateway } from '../support/gateway.ts';
import { installationIn, ON_SQLITE } from '../support/store.ts';

/** Public on purpose: it opens only made-up data. */
const SETTINGS = {
  KEYPORTER_MASTER_KEY: '5a'.repeat(32),
  KEYPORTER_PUBLIC_URL: 'http://localhost:8787',
  KEYPORTER_CHECK_INTERVAL: '0',
};
const PASSWORD = 'a password for the fixture';

/** Replies that are streams, or that say when a token was last used or how this machine stands. */
const NOT_KEPT = /\/(doctor|extension|keys|tokens|usage|schedule-times|nodes|audit.*)$|live-views/;

/** Makes one of everything through the API, and saves the database, a backup and what reading them must give. */
export async function makeFixture(folder: string) {
  const env = { ...SETTINGS, ...ON_SQLITE, KEYPORTER_HOME: temporaryFolder() };
  const { token, ids } = await fill(env);
  // After a restart, nothing is left in memory to be written.
  const gateway = await startTestGateway(env);
  const replies: Record<string, unknown> = {};
  // Reading adds audit rows, so only those that are there by now are kept.
  const [newest] = await gateway.owner.call('GET /api/v1/audit');
  for (const path of [...pathsOf(ids), `/api/v1/audit?before=${(newest?.id ?? 0) + 1}`]) {
    const response = await get(gateway, path, token);
    if (response.ok) replies[path] = await response.json();
  }
  const { head } = await gateway.owner.call('GET /api/v1/audit/verify');
  const expected = { at: Date.now(), token, head, replies, opened: await openEverything(gateway) };
  const copy = join(env.KEYPORTER_HOME, 'copy.db');
  await sql`vacuum into ${copy}`.execute(gateway.parts.db);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'keyporter.db.gz'), gzipSync(readFileSync(copy)));
  writeFileSync(join(folder, 'keyporter.backup'), await backupOf(gateway));
  writeFileSync(join(folder, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
  await gateway.close();
}

/** Opens a fixture's database and its backup with today's code, at the time when they were made. */
export async function expectFixtureToOpen(folder: string) {
  const { at, token, head, replies, opened } = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
  vi.useFakeTimers({ toFake: ['Date'], now: at });
  onTestFinished(() => void vi.useRealTimers());
  const unpacked = { ...SETTINGS, ...ON_SQLITE, KEYPORTER_HOME: temporaryFolder() };
  const restored = { ...SETTINGS, ...(await installationIn(temporaryFolder())) };
  const database = gunzipSync(readFileSync(join(folder, 'keyporter.db.gz')));
  writeFileSync(join(unpacked.KEYPORTER_HOME, 'keyporter.db'), database);
  await restore(join(folder, 'keyporter.backup'), {}, restored);
  for (const env of [unpacked, restored]) {
    const gateway = await startTestGateway(env);
    onTestFinished(gateway.close);
    expect(await openEverything(gateway)).toMatchObject(opened);
    for (const [path, reply] of Object.entries(replies)) {
      expect(await (await get(gateway, path, token)).json(), path).toMatchObject(reply as object);
    }
    await gateway
      .clientFor()
      .call('POST /api/v1/sign-in', { body: { email: 'owner@example.com', password: PASSWORD } });
    expect(await gateway.owner.call('GET /api/v1/audit/verify', { query: { head } })).toMatchObject({ ok: true });
  }
  return { paths: Object.keys(replies), sealed: Object.keys(opened) };
}

async function fill(env: Record<string, string>) {
  const gateway = await startTestGateway(env);
  const scene = await setScene(gateway);
  const ids: Record<string, string> = {};
  for (const [kind, { make }] of Object.entries(RESOURCES)) if (!NOT_KEPT.test(kind)) ids[kind] = await make(scene);
  await scene.client.call('POST /api/v1/agents/{id}/tools/{tool}', {
    id: ids.agents ?? '',
    tool: 'authenticated_fetch',
    body: { url: scene.portal.url, changes: true },
  });
  const { address } = await scene.client.call('GET /api/v1/sites/{id}/address', { id: scene.siteId });
  const body = Buffer.from(
    `From: shop@example.com\r\nTo: ${address}\r\nSubject: Welcome\r\n\r\nYour order has shipped.`,
  );
  await gateway.owner.call('POST /api/v1/mail', { body });
  await gateway.owner.call('PATCH /api/v1/account', { body: { email: 'owner@example.com', password: PASSWORD } });
  await gateway.owner.call('PATCH /api/v1/members/{id}', { id: scene.holder.id, body: { role: 'admin' } });
  await gateway.owner.call('POST /api/v1/keys/rotate', { body: {} });
  await Promise.all([gateway.close(), scene.portal.close(), scene.model.close()]);
  return { token: scene.holder.token, ids };
}

function pathsOf(ids: Record<string, string>) {
  return Object.entries(routes)
    .filter(
      ([key, route]) => key.startsWith('GET /api/') && 'reply' in route && route.reply !== 'raw' && !NOT_KEPT.test(key),
    )
    .map(([key]) => key.slice('GET '.length).replace(/([\w-]+)\/\{\w+\}/g, (_, kind) => `${kind}/${ids[kind]}`));
}

function get({ url }: TestGateway, path: string, token: string) {
  return fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
}
