import type { Selectable } from 'kysely';
import { timestamp } from '../../contract/time.ts';
import type { Database } from '../../core/store/database.ts';
import { endRun } from '../../tools/runs/records.ts';
import type { RunRow } from '../../tools/runs/tables.ts';

/** Takes a queued run for this node. Of all who try, one gets the row. */
export function claimRun(db: Database, id: string, nodeId: string): Promise<Selectable<RunRow> | undefined> {
  return db
    .updateTable('runs')
    .set({ status: 'running', nodeId, activeAt: timestamp() })
    .where('id', '=', id)
    .where('status', '=', 'queued')
    .returningAll()
    .executeTakeFirst();
}

/** The queued runs that nobody has sent a job for in this long. */
export async function takeWaitingRuns(db: Database, waitingForMs: number): Promise<string[]> {
  const rows = await db
    .updateTable('runs')
    .set({ activeAt: timestamp() })
    .where('status', '=', 'queued')
    .where('activeAt', '<=', timestamp(-waitingForMs))
    .returning(['id', 'startedAt'])
    .execute();
  return rows.sort((a, b) => a.startedAt.localeCompare(b.startedAt)).map(({ id }) => id);
}

export async function saveUsage(db: Database, id: string, usage: { steps: number; tokens: number }): Promise<void> {
  await db.updateTable('runs').set(usage).where('id', '=', id).execute();
}

/** Ends a queued run, and marks a running one for its node to stop. */
export async function cancelRun(db: Database, id: string): Promise<void> {
  await endRun(db, id, 'cancelled', 'queued');
  await db
    .updateTable('runs')
    .set({ cancelledAt: timestamp() })
    .where('id', '=', id)
    .where('status', '=', 'running')
    .execute();
}

export async function countQueuedRuns(db: Database, memberId: string): Promise<number> {
  const { count } = await db
    .selectFrom('runs')
    .select((eb) => eb.fn.countAll().as('count'))
    .where('status', '=', 'queued')
    .where('memberId', '=', memberId)
    .executeTakeFirstOrThrow();
  return Number(count);
}
