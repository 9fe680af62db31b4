import { setImmediate as yieldTurn } from 'node:timers/promises';
import { type Expression, expressionBuilder, type Insertable, type SqlBool } from 'kysely';
import type { RunStatus } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Member } from '../../core/identity/members.ts';
import { type Database, idList, insertRow, updateRows } from '../../core/store/database.ts';
import type { Tables } from '../../core/store/tables.ts';
import type { RunRow } from './tables.ts';

export type NewRun = Omit<Insertable<RunRow>, 'startedAt' | 'activeAt'>;

/** The key in `Signals` for changes of a run's row. */
export function runSignal(id: string): string {
  return `run:${id}`;
}

export async function insertRun(db: Database, run: NewRun): Promise<void> {
  const now = timestamp();
  await insertRow(db, 'runs', { ...run, startedAt: now, activeAt: now });
}

/** A run ends once: a later call changes nothing. */
export async function endRun(db: Database, id: string, status: RunStatus, from: RunStatus = 'running'): Promise<void> {
  await updateRows(db, 'runs', { id, status: from }, { status, endedAt: timestamp() });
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

/**
 * Ends the strays, the runs whose gateway is gone, and those of no one node that nobody has called for in this long. One that had a
 * task to finish has failed, and is not started again.
 */
export async function endLostRuns(db: Database, idleMs: number, strays: string[]): Promise<void> {
  await db
    .updateTable('runs')
    .set((eb) => {
      const hadTask = eb.and({ tokenId: null, conversationId: null });
      return {
        status: eb.case().when(hadTask).then<RunStatus>('failed').else<RunStatus>('ended').end(),
        endedAt: timestamp(),
      };
    })
    .where('status', '=', 'running')
    .where((eb) =>
      eb.or([
        eb('nodeId', 'is not', null).and('nodeId', 'not in', db.selectFrom('gateways').select('id')),
        eb('nodeId', 'is', null).and('calledAt', '<', timestamp(-idleMs)),
        eb('id', 'in', idList(strays)),
      ]),
    )
    .execute();
}

/** Deletes the runs that ended before a time, with all that belongs to them, a few at once. */
export async function deleteOldRuns(db: Database, before: string): Promise<void> {
  const some = db.selectFrom('runs').select('id').where('endedAt', '<', before).limit(20);
  while ((await db.deleteFrom('runs').where('id', 'in', some).executeTakeFirst()).numDeletedRows > 0n)
    await yieldTurn();
}

/** A member sees their own runs, and an admin those of anonymous visitors too. */
export function runsSeenBy(viewer: Member): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, 'runs'>();
  const own = eb('runs.memberId', '=', viewer.id);
  return eb('runs.workspaceId', '=', viewer.workspaceId).and(
    viewer.role === 'admin' ? own.or('runs.memberId', 'is', null) : own,
  );
}

export function noSuchRun(): KeyporterError {
  return new KeyporterError('not_found', 'There is no such run. See `keyporter run ls`.');
}
