import { randomBytes } from 'node:crypto';
import type { NewSchedule, SavedSchedule, Schedule } from '../../contract/api/schedules.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { parseWebUrl, targetOf } from '../../core/policy/url.ts';
import { atomically } from '../../core/store/database.ts';
import { nameKey } from '../../core/store/names.ts';
import { flag } from '../../core/store/tables.ts';
import type { Runner } from '../runner/runner.ts';
import type { ScheduleRow } from '../transcripts/tables.ts';
import { listFirings } from './firings.ts';
import { ensureRoomFor, type Order, openOrder, sealOrder, someoneElses, swapSchedule } from './records.ts';
import { ensureFires, inWords, reckon } from './times.ts';

export async function addSchedule(runner: Runner, member: Member, input: NewSchedule): Promise<SavedSchedule> {
  const { access } = runner.shop;
  const { name, cron, timeZone = 'UTC', run, webhookUrl = null } = input;
  ensureFires({ cron, timeZone });
  const order = { ...(await checkRun(runner, member, run)), webhook: newWebhook(access, webhookUrl) };
  const place = { id: newId('schedule'), workspaceId: member.workspaceId };
  const terms = { memberId: member.id, name, nameKey: nameKey(name), cron, timeZone, paused: flag(false), version: 0 };
  const row = { ...place, ...terms, ...reckon(terms), sealed: await sealOrder(access.keyring, place, order) };
  await atomically(access.db, async (tx) => {
    await ensureRoomFor(tx, row);
    await tx.insertInto('schedules').values(row).execute();
    await audit(tx, callerOf(member), { action: 'schedule.add', detail: name });
  });
  return { ...(await describeSchedule(access, member, row)), webhookSecret: order.webhook?.secret ?? null };
}

/**
 * The schedule acts for this member from now on. One who takes it over inherits neither its task, which would run with
 * their logins, nor its webhook, which would send their results to the last editor.
 */
export async function editSchedule(
  runner: Runner,
  member: Member,
  before: ScheduleRow,
  change: Partial<NewSchedule>,
): Promise<SavedSchedule> {
  const { access } = runner.shop;
  const { name = before.name, cron = before.cron, timeZone = before.timeZone, run, webhookUrl } = change;
  const own = before.memberId === member.id ? await openOrder(access.keyring, before) : undefined;
  const task = run ? await checkRun(runner, member, run) : own;
  if (!task) throw someoneElses();
  ensureFires({ cron, timeZone });
  const webhook = webhookUrl === undefined ? (own?.webhook ?? null) : newWebhook(access, webhookUrl);
  const isRetimed = cron !== before.cron || timeZone !== before.timeZone;
  const terms = { memberId: member.id, name, nameKey: nameKey(name), cron, timeZone };
  const sealed = await sealOrder(access.keyring, before, { ...task, webhook });
  const row = { ...before, ...terms, ...(isRetimed && !before.paused && reckon(terms)), sealed };
  await save(access, member, row, 'schedule.edit');
  const webhookSecret = webhookUrl ? (webhook?.secret ?? null) : null;
  return { ...(await describeSchedule(access, member, row)), webhookSecret };
}

/** The times that pass during a pause are not made up. */
export async function setPaused(
  access: Access,
  member: Member,
  before: ScheduleRow,
  paused: boolean,
): Promise<Schedule> {
  if (before.paused === flag(paused)) return describeSchedule(access, member, before);
  const row = { ...before, paused: flag(paused), ...(paused ? { nextAt: null } : reckon(before)) };
  await save(access, member, row, paused ? 'schedule.pause' : 'schedule.resume');
  return describeSchedule(access, member, row);
}

export function removeSchedule({ db }: Access, member: Member, { id, name }: ScheduleRow): Promise<void> {
  return atomically(db, async (tx) => {
    await tx.deleteFrom('schedules').where('id', '=', id).execute();
    await audit(tx, callerOf(member), { action: 'schedule.remove', detail: name });
  });
}

/** Its task may name private sites, so an admin sees no more of someone else's than its name and times. */
export async function describeSchedule(access: Access, viewer: Member, row: ScheduleRow): Promise<Schedule> {
  const { id, name, memberId, cron, timeZone, nextAt } = row;
  const open = { id, name, memberId, cron, timeZone, when: inWords(row), paused: row.paused === 1, nextAt };
  if (memberId !== viewer.id) return { ...open, run: null, webhookUrl: null, last: null };
  const { run, webhook } = await openOrder(access.keyring, row);
  const [last = null] = await listFirings(access, row, 1);
  return { ...open, run, webhookUrl: webhook?.url ?? null, last };
}

function save({ db }: Access, member: Member, row: ScheduleRow, action: string): Promise<void> {
  return atomically(db, async (tx) => {
    await ensureRoomFor(tx, row);
    if (!(await swapSchedule(tx, row, row))) throw changedMeanwhile();
    await audit(tx, callerOf(member), { action, detail: row.name });
  });
}

export function changedMeanwhile(): KeyporterError {
  return new KeyporterError('conflict', 'The schedule fired or was changed at the same moment. Try again.');
}

async function checkRun(runner: Runner, member: Member, run: Order['run']): Promise<Omit<Order, 'webhook'>> {
  await runner.check(member, run);
  return { run, agentId: run.agent && (await findAgent(runner.shop.access.db, member, run.agent)).id };
}

function newWebhook({ dialer }: Access, address: string | null): Order['webhook'] {
  if (address === null) return null;
  const url = parseWebUrl(address);
  dialer.checkReachable(targetOf(url));
  return { url: url.href, secret: `whsec_${randomBytes(32).toString('base64')}` };
}
