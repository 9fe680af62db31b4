import { timestamp } from '../contract/stamps.ts';
import { deleteOldAudit } from '../core/audit/retention.ts';
import { showHead } from '../core/audit/signatures.ts';
import { linkAudit } from '../core/audit/writer.ts';
import type { Core } from '../core/core.ts';
import { KeyHolder } from '../core/keys/key-holder.ts';
import type { Keyring } from '../core/keys/keyring.ts';
import type { OpenSessions } from '../core/session/open-session.ts';
import { forgetDeleted } from '../core/store/durable.ts';
import { repeat, type Timer } from '../core/timers.ts';
import { OUTCOME_KEPT_MS } from '../features/runner/tasks.ts';
import { deleteOldRuns } from '../tools/runs/records.ts';

const EVERY_MS = 1000;
const HEAD_LOG_MS = 10 * 60_000;
const RETENTION_MS = 60_000;

/**
 * What each node does once a second: it chains new audit rows, follows a key rotation, and drops from memory the
 * secrets of whatever has been deleted. Given a time to keep them for, it also deletes old audit rows and runs.
 */
export async function startUpkeep(
  { db, log, claims }: Core,
  keyring: Keyring,
  sessions: OpenSessions,
  keepMs?: number,
): Promise<Timer> {
  const holder = new KeyHolder({ db, keyring }, claims.holder);
  let logged = { head: '', at: Number.NEGATIVE_INFINITY };

  /** A log that is shipped elsewhere so keeps the head out of reach of whoever has the database. */
  async function chain(everyMs: number): Promise<void> {
    const head = showHead(await linkAudit(db));
    if (head === logged.head || performance.now() < logged.at + everyMs) return;
    log.info({ head }, 'audit head');
    logged = { head, at: performance.now() };
  }

  async function deleteOld(keepMs: number): Promise<void> {
    await deleteOldAudit({ db, keyring }, timestamp(-keepMs));
    await deleteOldRuns(db, timestamp(-Math.max(keepMs, OUTCOME_KEPT_MS)));
  }

  await holder.keepUp();
  await forgetDeleted(db);
  const timers = [
    repeat(log, 'chaining the audit log', EVERY_MS, () => chain(HEAD_LOG_MS)),
    repeat(log, 'following the keys', EVERY_MS, () => holder.keepUp().finally(() => keyring.forgetDeletedKeys())),
    repeat(log, 'forgetting deleted sites', EVERY_MS, () => sessions.forgetDeletedSites()),
    ...(keepMs
      ? [repeat(log, 'deleting old audit rows', Math.min(keepMs, RETENTION_MS), () => deleteOld(keepMs), 0)]
      : []),
  ];
  return {
    async close() {
      await Promise.all(timers.map((timer) => timer.close()));
      await chain(0).catch((err: unknown) => log.error({ err }, 'chaining the audit log failed'));
    },
  };
}
