import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { audit } from '../../../src/core/audit/audit.ts';
import { linkAudit } from '../../../src/core/audit/writer.ts';
import { restore } from '../../../src/main/restore.ts';
import { readSettings } from '../../../src/main/settings.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { using } from '../../support/fixtures.ts';
import { startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { installationIn } from '../../support/store.ts';
import { backupOf, runSql } from '../keys/support.ts';

const DAY = 86_400_000;
const SOON = { timeout: 20_000 };
const verify = ({ owner }: TestGateway, head?: string) => owner.call('GET /api/v1/audit/verify', { query: { head } });
const actionsOf = async ({ owner }: TestGateway) =>
  (await owner.call('GET /api/v1/audit', { query: { limit: 1000 } })).map(({ action }) => action);

/** A stopped installation with a read from 100 days ago, 250 more links from then, and a read from today. */
async function aged() {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const server = await using(serve((_request, response) => response.end('<p>Open text</p>')));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 100 * DAY, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const then = await startTestGateway(env);
  const { agent, read } = await then.connect({ url: server.url });
  await read(server.url, { run: 'old' });
  // With PostgreSQL a run would outlast its gateway, for other nodes to go on with.
  const [old] = await then.owner.call('GET /api/v1/runs');
  await then.owner.call('POST /api/v1/runs/{id}/cancel', { id: `${old?.id}` });
  await then.owner.call('GET /api/v1/runs/{id}', { id: `${old?.id}`, query: { wait: 20 } });
  const { head } = await verify(then);
  const { member, workspace } = await then.owner.call('GET /api/v1/me');
  for (let link = 0; link < 250; link++) {
    await audit(
      then.parts.db,
      { workspaceId: workspace.id, memberId: member.id, agent: null, runId: null },
      { action: 'old' },
    );
    await linkAudit(then.parts.db);
  }
  await then.close();
  vi.useRealTimers();
  const today = await startTestGateway(env);
  await today.clientFor(agent.token).tool('authenticated_fetch', { url: server.url, run: 'new' });
  const count = (await actionsOf(today)).length;
  await today.close();
  return { env, head, count };
}

test('by default everything is kept', async () => {
  const { env, count } = await aged();
  const gateway = await using(startTestGateway(env));
  expect(count).toBeGreaterThan(250);
  expect(await verify(gateway)).toMatchObject({ ok: true, rows: count, deletedBefore: null });
  expect(await gateway.owner.call('GET /api/v1/runs')).toHaveLength(2);
});

test('old rows, links and runs go, and what is left still verifies, also after a backup', async () => {
  const { env, head } = await aged();
  const gateway = await using(startTestGateway({ ...env, KEYPORTER_AUDIT_KEEP: '90d' }));
  await vi.waitFor(
    async () => expect(await gateway.owner.call('GET /api/v1/runs')).toMatchObject([{ label: 'new' }]),
    SOON,
  );
  expect(await actionsOf(gateway)).toEqual(['authenticated_fetch']);
  expect(await verify(gateway, head)).toMatchObject({ ok: true, rows: 1, deletedBefore: expect.any(String) });
  expect((await gateway.parts.db.selectFrom('auditLinks').select('position').execute()).length).toBeLessThan(210);

  const file = join(temporaryFolder(), 'backup');
  writeFileSync(file, await backupOf(gateway));
  const copy = {
    ...(await installationIn(temporaryFolder())),
    KEYPORTER_MASTER_KEY_FILE: join(env.KEYPORTER_HOME, 'master.key'),
  };
  await restore(file, {}, copy);
  expect(await verify(await using(startTestGateway(copy)))).toMatchObject({ ok: true, rows: 2 });
});

test.each([
  ['one more row is removed', ["delete from audit where action = 'authenticated_fetch'"]],
  [
    'the start is moved on',
    [
      'delete from audit',
      `update vault set "auditStart" = (select position || ' ' || signature from "auditLinks" order by position desc limit 1) || substr("auditStart", length("auditStart") - 57)`,
    ],
  ],
  ['the start is removed', ['update vault set "auditStart" = null']],
])('verify still notices when %s', async (_name, statements) => {
  const { env } = await aged();
  const pruning = await startTestGateway({ ...env, KEYPORTER_AUDIT_KEEP: '90d' });
  await vi.waitFor(async () => expect(await actionsOf(pruning)).toHaveLength(1), SOON);
  await pruning.close();
  await runSql(env.KEYPORTER_HOME, ...statements);
  expect((await verify(await using(startTestGateway(env)))).ok).toBe(false);
});

test('a row that was made to look old is not deleted, and is reported', async () => {
  const { env } = await aged();
  await runSql(
    env.KEYPORTER_HOME,
    "update audit set at = '2001-01-01T00:00:00.000Z' where id = (select max(id) from audit)",
  );
  const gateway = await using(startTestGateway({ ...env, KEYPORTER_AUDIT_KEEP: '90d' }));
  await vi.waitFor(async () => expect(await gateway.owner.call('GET /api/v1/runs')).toHaveLength(1), SOON);
  expect(await verify(gateway)).toMatchObject({
    ok: false,
    rows: 1,
    problems: [expect.stringContaining('was edited')],
  });
});

test.each(['0', '0d', 'forever'])('KEYPORTER_AUDIT_KEEP=%s is refused', (KEYPORTER_AUDIT_KEEP) => {
  expect(() => readSettings({ KEYPORTER_AUDIT_KEEP })).toThrow('or unset to keep everything');
});
