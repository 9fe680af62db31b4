import { randomBytes } from 'node:crypto';
import type { NewSchedule, SavedSchedule, Schedule } from '../../contract/api/schedules.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { atomically, insertRow } from '../../core/store/database.ts';
import { nameKey } from '../../core/store/names.ts';
import { flag } from '../../core/store/tables.ts';
import { reachableUrl } from '../runner/dialed-fetch.ts';
import { planRuns } from '../runner/runner.ts';
import { describeRun, idsIn, withSiteIds } from './cast.ts';
import { listFirings } from './firings.ts';
import { ensureRoomFor, type Order, openOrder, sealOrder, someoneElses, swapSchedule } from './records.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';
import { ensureFires, inWords, nextTimeOf } from './times.ts';

export async function addSchedule(parts: ScheduleParts, member: Member, input: NewSchedule): Promise<SavedSchedule> {
  const { name, cron, timeZone = 'UTC', run, webhookUrl = null } = input;
  ensureFires({ cron, timeZone });
  const order = {
    ...(await checkRun(parts, member, run)),
    webhook: newWebhook(parts, webhookUrl),
    channel: await chatOn(parts, member, input.channel),
  };
  const place = { id: newId('schedule'), workspaceId: member.workspaceId, hasIds: flag(true) };
  const terms = { memberId: member.id, name, nameKey: nameKey(name), cron, timeZone, paused: flag(false), version: 0 };
  const row = { ...place, ...terms, ...nextTimeOf(terms), sealed: await sealOrder(parts.sealer, place, order) };
  await atomically(parts.db, async (tx) => {
    await ensureRoomFor(tx, row);
    await insertRow(tx, 'schedules', row);
    await audit(tx, callerOf(member), { action: 'schedule.add', detail: name });
  });
  return { ...(await describeSchedule(parts, member, row)), webhookSecret: order.webhook?.secret ?? null };
}

/**
 * The schedule acts for this member from now on. One who takes it over inherits neither its task, which would run with
 * their logins, nor its webhook and channel, which would send their results to the last editor.
 */
export async function editSchedule(
  parts: ScheduleParts,
  member: Member,
  before: ScheduleRow,
  change: Partial<NewSchedule>,
): Promise<SavedSchedule> {
  const { name = before.name, cron = before.cron, timeZone = before.timeZone, run, webhookUrl } = change;
  const own = before.memberId === member.id ? await openOrder(parts.sealer, before) : undefined;
  const task = run ? await checkRun(parts, member, run) : own;
  if (!task) throw someoneElses();
  ensureFires({ cron, timeZone });
  const webhook = webhookUrl === undefined ? (own?.webhook ?? null) : newWebhook(parts, webhookUrl);
  const channel = change.channel === undefined ? own?.channel : await chatOn(parts, member, change.channel);
  const isRetimed = cron !== before.cron || timeZone !== before.timeZone;
  const terms = { memberId: member.id, name, nameKey: nameKey(name), cron, timeZone };
  const sealed = await sealOrder(parts.sealer, before, { ...task, webhook, channel });
  const row = { ...before, ...terms, ...(isRetimed && !before.paused && nextTimeOf(terms)), sealed };
  await save(parts, member, row, 'schedule.edit');
  const webhookSecret = webhookUrl ? (webhook?.secret ?? null) : null;
  return { ...(await describeSchedule(parts, member, row)), webhookSecret };
}

/** The times that pass during a pause are not made up. */
export async function setPaused(
  parts: ScheduleParts,
  member: Member,
  before: ScheduleRow,
  paused: boolean,
): Promise<Schedule> {
  if (before.paused === flag(paused)) return describeSchedule(parts, member, before);
  const row = { ...before, paused: flag(paused), ...(paused ? { nextAt: null } : nextTimeOf(before)) };
  await save(parts, member, row, paused ? 'schedule.pause' : 'schedule.resume');
  return describeSchedule(parts, member, row);
}

/** Its task may name private sites, so an admin sees no more of someone else's than its name and times. */
export async function describeSchedule(parts: ScheduleParts, viewer: Member, row: ScheduleRow): Promise<Schedule> {
  const { id, name, memberId, cron, timeZone, nextAt } = row;
  const open = { id, name, memberId, cron, timeZone, when: inWords(row), paused: row.paused === 1, nextAt };
  if (memberId !== viewer.id) return { ...open, run: null, cast: null, webhookUrl: null, channel: null, last: null };
  const order = await openOrder(parts.sealer, row);
  const channel = order.channel
    ? await parts.chats.find(viewer, order.channel.id).catch(() => order.channel ?? null)
    : null;
  const [last = null] = await listFirings(parts, row, 1);
  return {
    ...open,
    ...(await describeRun(parts.db, viewer, order)),
    webhookUrl: order.webhook?.url ?? null,
    channel,
    last,
  };
}

function save({ db }: ScheduleParts, member: Member, row: ScheduleRow, action: string): Promise<void> {
  return atomically(db, async (tx) => {
    await ensureRoomFor(tx, row);
    if (!(await swapSchedule(tx, row, row))) throw scheduleChanged();
    await audit(tx, callerOf(member), { action, detail: row.name });
  });
}

export function scheduleChanged(): KeyporterError {
  return new KeyporterError('conflict', 'The schedule fired or was changed at the same moment. Try again.');
}

async function checkRun(parts: ScheduleParts, member: Member, run: Order['run']): Promise<Omit<Order, 'webhook'>> {
  await planRuns(parts.runner.parts, member, run);
  return { run: await withSiteIds(parts.db, member, run), ...(await idsIn(parts.db, member, run)) };
}

async function chatOn(
  { chats }: ScheduleParts,
  member: Member,
  channel: NewSchedule['channel'],
): Promise<Order['channel']> {
  return channel ? chats.find(member, channel) : null;
}

function newWebhook({ dialer }: ScheduleParts, address: string | null): Order['webhook'] {
  if (address === null) return null;
  return { url: reachableUrl(dialer, address).href, secret: `whsec_${randomBytes(32).toString('base64')}` };
}
