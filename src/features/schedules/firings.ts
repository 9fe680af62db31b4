import type { Selectable, Updateable } from 'kysely';
import type { RunStatus } from '../../contract/api/runs.ts';
import type { Firing, FiringStatus } from '../../contract/api/schedules.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Database } from '../../core/store/database.ts';
import { listRuns } from '../runner/run-list.ts';
import type { FiringRow, ScheduleParts, ScheduleRow } from './tables.ts';

export type FiringRecord = Selectable<FiringRow>;

const UNDER_WAY: FiringStatus[] = ['due', 'starting', 'running'];
const KEPT_PER_SCHEDULE = 200;

/** Whether an earlier firing or one of its runs is not over yet. */
export async function isUnderWay(db: Database, scheduleId: string): Promise<boolean> {
  const anyIn = (table: 'firings' | 'runs', statuses: (FiringStatus | RunStatus)[]): Promise<unknown> =>
    db
      .selectFrom(table)
      .select('id')
      .where('scheduleId', '=', scheduleId)
      .where('status', 'in', statuses)
      .executeTakeFirst();
  return ((await anyIn('firings', UNDER_WAY)) ?? (await anyIn('runs', ['queued', 'running']))) !== undefined;
}

/** Also drops the schedule's oldest results. Their runs stay. */
export async function insertFiring(
  db: Database,
  { id: scheduleId, memberId }: ScheduleRow,
  firing: Pick<FiringRow, 'dueAt' | 'status' | 'problem'>,
): Promise<FiringRecord> {
  const all = db.selectFrom('firings').select('id').where('scheduleId', '=', scheduleId);
  await db
    .deleteFrom('firings')
    .where('scheduleId', '=', scheduleId)
    .where('id', 'not in', all.orderBy('id', 'desc').limit(KEPT_PER_SCHEDULE - 1))
    .where('status', 'not in', UNDER_WAY)
    .where((eb) => eb('delivery', 'is', null).or('delivery', 'in', ['delivered', 'failed']))
    .execute();
  const row = { ...firing, scheduleId, memberId, runIds: '[]', activeAt: timestamp() };
  return db.insertInto('firings').values(row).returningAll().executeTakeFirstOrThrow();
}

/** Changes a firing only while it is in a state. Of several nodes that try, one gets the row. */
export function moveFiring(
  db: Database,
  id: number,
  from: Pick<FiringRow, 'status'> | Pick<FiringRow, 'delivery'>,
  to: Updateable<FiringRow>,
): Promise<FiringRecord | undefined> {
  return db
    .updateTable('firings')
    .set({ ...to, activeAt: timestamp() })
    .where((eb) => eb.and({ id, ...from }))
    .returningAll()
    .executeTakeFirst();
}

/** Those that still wait to start, for their runs or for their webhook. */
export function openFirings(db: Database): Promise<FiringRecord[]> {
  return db
    .selectFrom('firings')
    .selectAll()
    .where((eb) => eb('status', 'in', UNDER_WAY).or('delivery', 'in', ['pending', 'sending']))
    .execute();
}

/** What a schedule did for its present editor, newest first. */
export async function listFirings(store: ScheduleParts, schedule: ScheduleRow, limit: number): Promise<Firing[]> {
  const rows = await store.db
    .selectFrom('firings')
    .selectAll()
    .where('scheduleId', '=', schedule.id)
    .where('memberId', '=', schedule.memberId)
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
  return Promise.all(rows.map((row) => describeFiring(store, row)));
}

/** A firing is over as soon as its runs are, though its row may say so only a moment later. */
export async function describeFiring(store: ScheduleParts, row: FiringRecord): Promise<Firing> {
  const runIds: string[] = JSON.parse(row.runIds);
  const runs = (await Promise.all(runIds.map((id) => listRuns(store.runner.parts, null, { id, limit: 1 })))).flat();
  const status = row.status === 'running' ? statusOf(runs) : row.status;
  const ofRuns = status === 'running' ? undefined : runs.find(({ outcome }) => outcome?.problem)?.outcome?.problem;
  const problem = row.problem === null ? (ofRuns ?? null) : JSON.parse(row.problem);
  return {
    id: row.id,
    dueAt: row.dueAt,
    status,
    problem,
    runs,
    delivery: row.delivery,
    channelDelivery: row.channelDelivery,
  };
}

/** Runs are deleted with their agent, which leaves none. */
function statusOf(runs: Firing['runs']): FiringStatus {
  const statuses = new Set(runs.map(({ status }) => status));
  if (statuses.has('queued') || statuses.has('running')) return 'running';
  if (statuses.has('failed')) return 'failed';
  return statuses.size === 1 && statuses.has('succeeded') ? 'succeeded' : 'cancelled';
}
