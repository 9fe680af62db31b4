import type { RunStatus } from '../../contract/api/runs.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { atomically, type Database, idList, updateRows } from '../../core/store/database.ts';
import { insertRun } from './records.ts';
import type { RunRow } from './tables.ts';

/** What makes an outside caller's calls one run, on whichever nodes they land. */
export type RunOrigin = Pick<RunRow, 'workspaceId' | 'agentId' | 'memberId' | 'label'> & { tokenId: string };
export type RunPlace = Pick<RunRow, 'id' | 'nodeId'>;

export function findSharedRun(db: Database, { tokenId, agentId, label }: RunOrigin): Promise<RunPlace | undefined> {
  return db
    .selectFrom('runs')
    .select(['id', 'nodeId'])
    .where('tokenId', '=', tokenId)
    .where('status', '=', 'running')
    .where('label', label === null ? 'is' : '=', label)
    .where('agentId', '=', agentId)
    .where('cancelledAt', 'is', null)
    .executeTakeFirst();
}

/**
 * Finds the caller's run or starts it. Of all the nodes that try, one does.
 *
 * @param nodeId Becomes the run's node, if it has none yet.
 */
export function ensureSharedRun(db: Database, origin: RunOrigin, nodeId: string | null): Promise<RunPlace> {
  return atomically(db, async (tx) => {
    const found = await findSharedRun(tx, origin);
    const place = { id: found?.id ?? newId('run'), nodeId: found?.nodeId ?? nodeId };
    if (found) await updateRows(tx, 'runs', { id: place.id }, { nodeId: place.nodeId });
    else await insertRun(tx, { ...origin, ...place, status: 'running', calledAt: timestamp() });
    return place;
  });
}

/** Tells the other nodes that these runs are not idle. */
export async function markCalled(db: Database, ids: string[]): Promise<void> {
  if (ids.length > 0)
    await db.updateTable('runs').set({ calledAt: timestamp() }).where('id', 'in', idList(ids)).execute();
}

/** Ends a run that has no node of its own, if it was cancelled or if no node has had a call for it in this long. */
export async function endSharedRun(db: Database, id: string, status: RunStatus, idleMs: number): Promise<void> {
  await db
    .updateTable('runs')
    .set({ status, endedAt: timestamp() })
    .where((eb) => eb.and({ id, status: 'running' }))
    .where('nodeId', 'is', null)
    .$if(status !== 'cancelled', (query) => query.where('calledAt', '<=', timestamp(-idleMs)))
    .execute();
}

/** Takes the next `count` positions in a transcript that several nodes add to. Gives the one before them. */
export async function reservePositions(db: Database, id: string, count: number): Promise<number> {
  const row = await db
    .updateTable('runs')
    .set((eb) => ({ positions: eb('positions', '+', count) }))
    .where('id', '=', id)
    .returning('positions')
    .executeTakeFirst();
  return (row?.positions ?? count) - count;
}
