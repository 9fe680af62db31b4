import type { Insertable, Selectable, UpdateQueryBuilder, UpdateResult } from 'kysely';
import type { RunStatus } from '../../contract/api/runs.ts';
import { timestamp } from '../../contract/time.ts';
import type { Database } from '../../core/store/database.ts';
import { idList } from '../../core/store/id-list.ts';
import type { Tables } from '../../core/store/tables.ts';
import type { RunRow } from '../../features/runner/tables.ts';

export type NewRun = Omit<Insertable<RunRow>, 'startedAt' | 'activeAt'>;

/** The key in `Signals` for changes of a run's row. */
export function runSignal(id: string): string {
  return `run:${id}`;
}

export async function insertRun(db: Database, run: NewRun): Promise<void> {
  const now = timestamp();
  await db
    .insertInto('runs')
    .values({ ...run, startedAt: now, activeAt: now })
    .execute();
}

/** Takes a queued run for this node. Of all who try, one gets the row. */
export function claimRun(db: Database, id: string, nodeId: string | null): Promise<Selectable<RunRow> | undefined> {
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

/** Shows that these runs' gateway is still alive. */
export async function touchRuns(db: Database, ids: string[]): Promise<void> {
  if (ids.length > 0)
    await db.updateTable('runs').set({ activeAt: timestamp() }).where('id', 'in', idList(ids)).execute();
}

export async function saveUsage(db: Database, id: string, usage: { steps: number; tokens: number }): Promise<void> {
  await db.updateTable('runs').set(usage).where('id', '=', id).execute();
}

/** A run ends once: a later call changes nothing. */
export async function endRun(db: Database, id: string, status: RunStatus, from: RunStatus = 'running'): Promise<void> {
  await db
    .updateTable('runs')
    .set({ status, endedAt: timestamp() })
    .where('id', '=', id)
    .where('status', '=', from)
    .execute();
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

/** Those of these runs that must stop: they were cancelled or given up for lost, or their agent or member is gone. */
export async function unwantedRuns(db: Database, ids: string[]): Promise<string[]> {
  const rows = await db
    .selectFrom('runs')
    .leftJoin('members', 'members.id', 'runs.memberId')
    .select('runs.id')
    .where('runs.id', 'in', idList(ids))
    .where('runs.status', '=', 'running')
    .where('cancelledAt', 'is', null)
    .where((eb) => eb('runs.memberId', 'is', null).or('members.id', 'is not', null))
    .execute();
  const wanted = new Set(rows.map(({ id }) => id));
  return ids.filter((id) => !wanted.has(id));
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

/** Ends the runs that a killed gateway left behind. */
export async function endAbandonedRuns(db: Database, silentForMs: number): Promise<void> {
  await endLost(db).where('activeAt', '<', timestamp(-silentForMs)).execute();
}

export async function endRunsOfDeadNodes(db: Database): Promise<void> {
  await endLost(db)
    .where('nodeId', 'not in', db.selectFrom('nodes').select('id'))
    .where('nodeId', 'is not', null)
    .execute();
}

/** Those with a task have failed, and are not started again. */
function endLost(db: Database): UpdateQueryBuilder<Tables, 'runs', 'runs', UpdateResult> {
  return db
    .updateTable('runs')
    .set((eb) => {
      const hasTask = eb.exists(eb.selectFrom('tasks').select('tasks.id').whereRef('tasks.id', '=', 'runs.id'));
      const status = eb.case().when(hasTask).then<RunStatus>('failed').else<RunStatus>('ended').end();
      return { status, endedAt: eb.ref('activeAt') };
    })
    .where('status', '=', 'running');
}
