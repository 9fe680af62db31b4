import type { Delivery } from '../../contract/api/schedules.ts';
import { Secret } from '../../contract/secret.ts';
import type { Access } from '../../core/core.ts';
import { deliver } from '../webhooks/deliver.ts';
import { describeFiring, type FiringRecord } from './firings.ts';
import { openOrder, readSchedule } from './records.ts';

/**
 * Posts a firing's result to its schedule's webhook.
 *
 * @returns Null if there is none, or if it is a later editor's, who may not see this result.
 */
export async function report(access: Access, firing: FiringRecord): Promise<Delivery | null> {
  const schedule = await readSchedule(access.db, firing.scheduleId);
  if (schedule?.memberId !== firing.memberId) return null;
  const { webhook } = await openOrder(access.keyring, schedule);
  if (!webhook) return null;
  const { delivery: _delivery, ...result } = await describeFiring(access, firing);
  const data = { schedule: { id: schedule.id, name: schedule.name }, ...result };
  const hook = { url: new URL(webhook.url), secret: new Secret(webhook.secret) };
  return (await deliver(access.http, hook, { type: `schedule.${result.status}`, data })) ? 'delivered' : 'failed';
}
