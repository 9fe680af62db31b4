import type { Delivery, Firing } from '../../contract/api/schedules.ts';
import { Secret } from '../../contract/secret.ts';
import { findRow, updateRows } from '../../core/store/database.ts';
import { deliver } from '../webhooks/deliver.ts';
import { describeFiring, type FiringRecord } from './firings.ts';
import { openOrder } from './records.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';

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
