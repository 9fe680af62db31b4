import type { RunSummary } from '../contract/api/runs.ts';
import { newId } from '../contract/ids.ts';
import { timestamp } from '../contract/time.ts';
import type { Database } from '../store/database.ts';
import type { RunRow } from '../store/tables/runner.ts';
import type { Member } from './members.ts';

export type NewRun = Pick<RunRow, 'workspaceId' | 'agentId' | 'memberId' | 'tokenId' | 'label'>;

export async function insertRun(db: Database, run: NewRun): Promise<string> {
  const id = newId('run');
  const now = timestamp();
  await db
    .insertInto('runs')
    .values({ ...run, id, status: 'running', startedAt: now, activeAt: now })
    .execute();
  return id;
}

/** Shows that these runs' gateway is still alive. */
export async function touchRuns(db: Database, ids: string[]): Promise<void> {
  if (ids.length > 0) await db.updateTable('runs').set({ activeAt: timestamp() }).where('id', 'in', ids).execute();
}

export async function endRun(db: Database, id: string): Promise<void> {
  await db.updateTable('runs').set({ status: 'ended', endedAt: timestamp() }).where('id', '=', id).execute();
}

/** Ends the runs that a killed gateway left behind. */
export async function endAbandonedRuns(db: Database, silentForMs: number): Promise<void> {
  await db
    .updateTable('runs')
    .set((eb) => ({ status: 'ended', endedAt: eb.ref('activeAt') }))
    .where('status', '=', 'running')
    .where('activeAt', '<', timestamp(-silentForMs))
    .execute();
}

/** A member's own runs, and for an admin those of anonymous visitors too. */
export async function listRuns(
  db: Database,
  member: Member,
  page: { before?: string | undefined; limit: number },
): Promise<RunSummary[]> {
  const rows = await db
    .selectFrom('runs')
    .innerJoin('agents', 'agents.id', 'runs.agentId')
    .select(['runs.id', 'agentId', 'agents.name', 'memberId', 'label', 'status', 'startedAt', 'endedAt'])
    .where('runs.workspaceId', '=', member.workspaceId)
    .where((eb) => {
      const own = eb('memberId', '=', member.id);
      return member.role === 'admin' ? own.or('memberId', 'is', null) : own;
    })
    .where('startedAt', '<', page.before ?? timestamp(1))
    .orderBy('startedAt', 'desc')
    .limit(page.limit)
    .execute();
  return rows.map(({ agentId, name, ...run }) => ({ ...run, agent: { id: agentId, name } }));
}
