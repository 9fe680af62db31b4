import type { Delivery, Firing } from '../../contract/api/schedules.ts';
import { Secret } from '../../contract/secret.ts';
import { findRow, updateRows } from '../../core/store/database.ts';
import { deliver } from '../webhooks/deliver.ts';
import { describeFiring, type FiringRecord, moveFiring } from './firings.ts';
import { openOrder } from './records.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';

type Result = Pick<Firing, 'id' | 'status' | 'problem' | 'runs'>;

const MOST_SENT_AGAIN = 10;

/**
 * Sends a firing's result to its schedule's channel and webhook, unless they are a later editor's, who may not see it.
 * One that was asked for changes and found none is sent nowhere.
 *
 * @returns What came of the webhook, if there is one.
 */
export async function report(parts: ScheduleParts, firing: FiringRecord): Promise<Delivery | null> {
  const { db } = parts;
  const schedule = await findRow(db, 'schedules', { id: firing.scheduleId });
  if (schedule?.memberId !== firing.memberId) return null;
  const { webhook, channel } = await openOrder(parts.sealer, schedule);
  const { delivery: _delivery, channelDelivery, ...result } = await describeFiring(parts, firing);
  if (result.status === 'succeeded' && result.runs.every(({ outcome }) => outcome?.unchanged)) return null;
  // After a restart the chat may have had it already.
  if (channel && channelDelivery === null) await tellChat(parts, schedule, channel.id, result);
  if (!webhook) return null;
  const data = { schedule: { id: schedule.id, name: schedule.name }, ...result };
  const hook = { url: new URL(webhook.url), secret: new Secret(webhook.secret) };
  return (await deliver(parts.http, hook, { type: `schedule.${result.status}`, data })) ? 'delivered' : 'failed';
}

/** A change is in one result only, so one that did not arrive is sent there again when its schedule has next run. */
export async function reportAgain(parts: ScheduleParts, { id, scheduleId, memberId }: FiringRecord): Promise<void> {
  const { db, sealer } = parts;
  const undelivered = await db
    .selectFrom('firings')
    .selectAll()
    .where((eb) => eb.and({ scheduleId, memberId, status: 'succeeded' }).and('id', '<', id))
    .where((eb) => eb('delivery', '=', 'failed').or('channelDelivery', '=', 'failed'))
    .orderBy('id', 'desc')
    .limit(MOST_SENT_AGAIN)
    .execute();
  const schedule = undelivered.length > 0 && (await findRow(db, 'schedules', { id: scheduleId }));
  if (!schedule || schedule.memberId !== memberId) return;
  const { run, channel } = await openOrder(sealer, schedule);
  for (const firing of run.changes ? undelivered.reverse() : []) {
    if (channel && firing.channelDelivery === 'failed')
      await tellChat(parts, schedule, channel.id, await describeFiring(parts, firing));
    await moveFiring(db, firing.id, { delivery: 'failed' }, { delivery: 'pending' });
  }
}

async function tellChat(parts: ScheduleParts, schedule: ScheduleRow, channelId: string, result: Result): Promise<void> {
  const isSent = await parts.chats.send(schedule.memberId, channelId, inWords(parts, schedule, result));
  await updateRows(parts.db, 'firings', { id: result.id }, { channelDelivery: isSent ? 'delivered' : 'failed' });
}

function inWords({ publicUrl }: ScheduleParts, { id, name }: ScheduleRow, { status, problem, runs }: Result): string {
  const answers = runs.map(
    ({ persona, outcome }) => outcome?.answer && (persona ? `${persona.name}: ` : '') + outcome.answer,
  );
  const verdict = status === 'succeeded' ? '' : status === 'cancelled' ? ' was cancelled' : ' failed';
  const link = new URL(`/schedules/${id}`, publicUrl()).href;
  return [`**${name}${verdict}**`, problem?.detail, ...answers, link].filter(Boolean).join('\n\n');
}
