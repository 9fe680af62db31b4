import type { SelectQueryBuilder, Updateable } from 'kysely';
import type { Named } from '../../contract/api/route.ts';
import type { RunInput } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import type { Member } from '../../core/identity/members.ts';
import { type Database, updateRows } from '../../core/store/database.ts';
import { nameKey, nameTaken } from '../../core/store/names.ts';
import type { RowKey, Tables } from '../../core/store/tables.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';

const MOST_PER_MEMBER = 1000;

/** What a schedule's row seals. */
export interface Order {
  run: RunInput;
  /** What `run` named when it was saved. Each may be renamed, and another that takes its name is not used in its place. */
  agentId: string | undefined;
  personaIds?: string[] | undefined;
  loginIds?: string[] | undefined;
  webhook: { url: string; secret: string } | null;
  /** With the name that it had then. */
  channel?: Named | null | undefined;
}

export function sealOrder(sealer: ScheduleParts['sealer'], place: RowKey, order: Order): Promise<string> {
  return sealer.seal('schedules', place, new Secret(order));
}

export async function openOrder(sealer: ScheduleParts['sealer'], row: ScheduleRow): Promise<Order> {
  return (await sealer.unseal<Order>('schedules', row)).reveal();
}

export function schedulesSeenBy(db: Database, member: Member): SelectQueryBuilder<Tables, 'schedules', ScheduleRow> {
  const all = db.selectFrom('schedules').selectAll().where('workspaceId', '=', member.workspaceId);
  return member.role === 'admin' ? all : all.where('memberId', '=', member.id);
}

/** Names are each member's own, so an admin reaches someone else's schedule by its id. */
export async function findSchedule(db: Database, member: Member, name: string): Promise<ScheduleRow> {
  const found = await schedulesSeenBy(db, member)
    .where((eb) => eb('id', '=', name).or(eb('nameKey', '=', nameKey(name)).and('memberId', '=', member.id)))
    .executeTakeFirst();
  if (found) return found;
  throw new KeyporterError('not_found', 'There is no such schedule. See `keyporter schedule ls`.');
}

/** For whatever would start a run, since that acts with the last editor's logins. */
export async function findOwnSchedule(db: Database, member: Member, name: string): Promise<ScheduleRow> {
  const schedule = await findSchedule(db, member, name);
  if (schedule.memberId !== member.id) throw someoneElses();
  return schedule;
}

export function someoneElses(): KeyporterError {
  return new KeyporterError(
    'forbidden',
    'This schedule acts for another member. You can pause or remove it, or take it over by editing it with a task of your own.',
  );
}

/** Refuses a name that the member uses for another schedule, and one schedule too many. */
export async function ensureRoomFor(db: Database, row: ScheduleRow): Promise<void> {
  const others = await db
    .selectFrom('schedules')
    .select('nameKey')
    .where('memberId', '=', row.memberId)
    .where('id', '!=', row.id)
    .execute();
  if (others.some((other) => other.nameKey === row.nameKey)) throw nameTaken('schedule', row.name);
  if (others.length < MOST_PER_MEMBER) return;
  throw new KeyporterError('too_many_requests', `You have ${MOST_PER_MEMBER} schedules. Remove one first.`);
}

/** Changes the row only if nobody has since it was read. Of several nodes that try, one is told true. */
export async function swapSchedule(db: Database, seen: ScheduleRow, change: Updateable<ScheduleRow>): Promise<boolean> {
  return updateRows(db, 'schedules', { id: seen.id, version: seen.version }, { ...change, version: seen.version + 1 });
}
