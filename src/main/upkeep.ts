import { setTimeout as sleep } from 'node:timers/promises';
import { showHead } from '../core/audit/signatures.ts';
import { linkAudit } from '../core/audit/writer.ts';
import type { Access } from '../core/core.ts';
import { KeyHolder } from '../core/keys/key-holder.ts';
import { forgetDeleted } from '../core/store/durable.ts';

const EVERY_MS = 1000;
const HEAD_LOG_MS = 10 * 60_000;

/**
 * What each node does once a second: it chains new audit rows, follows a key rotation, and drops from memory the
 * secrets of whatever has been deleted.
 */
export async function startUpkeep(access: Access): Promise<{ close(): Promise<void> }> {
  const { db, keyring, slots, log } = access;
  const holder = new KeyHolder(access);
  const stopping = new AbortController();
  let logged = { head: '', at: 0 };
  let failing = false;

  /** A log that is shipped elsewhere so keeps the head out of reach of whoever has the database. */
  async function chain(everyMs: number): Promise<void> {
    const head = showHead(await linkAudit(db));
    if (head === logged.head || Date.now() < logged.at + everyMs) return;
    log.info({ head }, 'audit head');
    logged = { head, at: Date.now() };
  }

  /** An outage is logged when it starts and when it ends. */
  async function attempt(...chores: (() => Promise<void>)[]): Promise<void> {
    const failures: unknown[] = [];
    for (const chore of chores) await chore().catch((error: unknown) => failures.push(error));
    if (failures.length > 0 && !failing) log.error({ err: failures[0] }, 'upkeep failed');
    if (failures.length === 0 && failing) log.info('upkeep recovered');
    failing = failures.length > 0;
  }

  async function keepUp(): Promise<void> {
    while (await sleep(EVERY_MS, true, { signal: stopping.signal }).catch(() => false)) {
      await attempt(
        () => chain(HEAD_LOG_MS),
        () => holder.keepUp(),
        () => keyring.forgetDeletedKeys(),
        () => slots.forgetDeletedSites(),
      );
    }
  }

  await attempt(
    () => holder.keepUp(),
    () => forgetDeleted(db),
  );
  const running = keepUp();
  return {
    async close() {
      stopping.abort();
      await running;
      await attempt(
        () => chain(0),
        () => holder.leave(),
      );
    },
  };
}
