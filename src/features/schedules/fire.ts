import type { Updateable } from 'kysely';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { atomically, type Database, findRow, getRow, updateRows } from '../../core/store/database.ts';
import { runInterrupted } from '../runner/run-list.ts';
import { runById } from './cast.ts';
import { scheduleChanged } from './edit.ts';
import { type FiringRecord, insertFiring, isUnderWay, moveFiring } from './firings.ts';
import { openOrder, swapSchedule } from './records.ts';
import type { FiringRow, ScheduleParts, ScheduleRow } from './tables.ts';
import { nextTimeOf } from './times.ts';

function stillUnderWay(): KeyporterError {
  return new KeyporterError(
    'conflict',
    "The schedule's previous run is not over, and two never overlap. Wait for it, or cancel it.",
  );
}

function storedProblem({ code, message }: KeyporterError): string {
  return JSON.stringify({ code, detail: message });
}

/**
 * Takes a schedule's due time, unless another node has. The next time is worked out from now, so all the times that
 * were missed come to this one firing.
 */
export function claimDueTime(db: Database, schedule: ScheduleRow): Promise<FiringRecord | undefined> {
  return atomically(db, async (tx) => {
    if (!(await swapSchedule(tx, schedule, nextTimeOf(schedule)))) return undefined;
    const problem = (await isUnderWay(tx, schedule.id)) ? storedProblem(stillUnderWay()) : null;
    const dueAt = schedule.nextAt ?? timestamp();
    return insertFiring(tx, schedule, { dueAt, status: problem ? 'skipped' : 'due', problem });
  });
}

/** A firing that a member asks for. The schedule's own times stay as they are. */
export function claimNow(db: Database, member: Member, schedule: ScheduleRow): Promise<FiringRecord> {
  return atomically(db, async (tx) => {
    if (!(await swapSchedule(tx, schedule, {}))) throw scheduleChanged();
    if (await isUnderWay(tx, schedule.id)) throw stillUnderWay();
    await audit(tx, callerOf(member), { action: 'schedule.run', detail: schedule.name });
    return insertFiring(tx, schedule, { dueAt: timestamp(), status: 'due', problem: null });
  });
}

/** Submits a due firing's runs exactly as its editor would by hand. The caller holds its claim. */
export async function startFiring(
  { db, sealer, log, runner }: ScheduleParts,
  id: number,
): Promise<FiringRecord | undefined> {
  const leaveStarting = (to: Updateable<FiringRow>): Promise<FiringRecord | undefined> =>
    moveFiring(db, id, { status: 'starting' }, to);
  const fail = (error: KeyporterError): Promise<FiringRecord | undefined> =>
    leaveStarting({ status: 'failed', problem: storedProblem(error), delivery: 'pending' });
  const firing = await moveFiring(db, id, { status: 'due' }, { status: 'starting' });
  // If it is starting though its claim was free, its node is gone, and may have started runs.
  if (!firing) return fail(runInterrupted());
  const schedule = await findRow(db, 'schedules', { id: firing.scheduleId });
  if (!schedule) return undefined;
  const { memberId } = schedule;
  if (memberId !== firing.memberId) await updateRows(db, 'firings', { id }, { memberId });
  try {
    const member = await getRow(db, 'members', { id: memberId });
    const input = {
      label: schedule.name,
      timeZone: schedule.timeZone,
      ...(await runById(db, member, await openOrder(sealer, schedule))),
    };
    const runs = await runner.submit(member, input, { scheduleId: schedule.id });
    const runIds = JSON.stringify(runs.map((started) => started.id));
    return await leaveStarting({ status: 'running', runIds });
  } catch (error) {
    if (error instanceof KeyporterError) return fail(error);
    log.error({ err: error, scheduleId: schedule.id }, 'starting a schedule failed');
    return fail(new KeyporterError('internal', "The run could not be started. The gateway's log has the cause."));
  }
}
