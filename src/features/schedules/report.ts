import type { Delivery, Firing } from '../../contract/api/schedules.ts';
import { Secret } from '../../contract/secret.ts';
import { findRow, updateRows } from '../../core/store/database.ts';
import { deliver } from '../webhooks/deliver.ts';
import { describeFiring, type FiringRecord, moveFiring } from './firings.ts';
import { openOrder } from './records.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';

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
  if (channel && channelDelivery === null) {
    const isSent = await parts.chats.send(firing.memberId, channel.id, inWords(parts, schedule, result));
    await updateRows(db, 'firings', { id: firing.id }, { channelDelivery: isSent ? 'delivered' : 'failed' });
  }
  if (!webhook) return null;
  const data = { schedule: { id: schedule.id, name: schedule.name }, ...result };
  const hook = { url: new URL(webhook.url), secret: new Secret(webhook.secret) };
  return (await deliver(parts.http, hook, { type: `schedule.${result.status}`, data })) ? 'delivered' : 'failed';
}

/** A change is in one result only, so one that did not arrive is sent again when its schedule has next run. */
export async function reportAgain(
  { db, sealer }: ScheduleParts,
  { id, scheduleId, memberId }: FiringRecord,
): Promise<void> {
  const undelivered = await db
    .selectFrom('firings')
    .selectAll()
    .where((eb) => eb.and({ scheduleId, memberId, status: 'succeeded' }).and('id', '<', id))
    .where((eb) => eb('delivery', '=', 'failed').or('channelDelivery', '=', 'failed'))
    .orderBy('id', 'desc')
    .limit(MOST_SENT_AGAIN)
    .execute();
  const schedule = undelivered.length > 0 && (await findRow(db, 'schedules', { id: scheduleId }));
  if (!schedule || !(await openOrder(sealer, schedule)).run.changes) return;
  for (const { id, delivery, channelDelivery } of undelivered.filter(({ delivery }) => delivery !== 'sending'))
    await moveFiring(
      db,
      id,
      { delivery },
      { delivery: 'pending', channelDelivery: channelDelivery === 'failed' ? null : channelDelivery },
    );
}

function inWords(
  { publicUrl }: ScheduleParts,
  { id, name }: ScheduleRow,
  { status, problem, runs }: Pick<Firing, 'status' | 'problem' | 'runs'>,
): string {
  const answers = runs.map(
    ({ persona, outcome }) => outcome?.answer && (persona ? `${persona.name}: ` : '') + outcome.answer,
  );
  const verdict = status === 'succeeded' ? '' : status === 'cancelled' ? ' was cancelled' : ' failed';
  const link = new URL(`/schedules/${id}`, publicUrl()).href;
  return [`**${name}${verdict}**`, problem?.detail, ...answers, link].filter(Boolean).join('\n\n');
}
