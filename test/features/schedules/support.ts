import { createHmac } from 'node:crypto';
import { expect, vi } from 'vitest';
import type { Client, Input } from '../../../src/client/client.ts';
import type { Firing } from '../../../src/contract/api/schedules.ts';
import { using } from '../../support/fixtures.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { grant, scriptedAgent } from '../runner/support.ts';

type Given = Partial<Input<'POST /api/v1/schedules'>['body']>;
export const PATIENTLY = { timeout: 60_000, interval: 50 };
let count = 0;

export function addSchedule(by: Client, agent: { name: string }, given: Given = {}) {
  const body = {
    name: `schedule-${++count}`,
    cron: '0 8 * * *',
    run: { agent: agent.name, task: 'Report.' },
    ...given,
  };
  return by.call('POST /api/v1/schedules', { body });
}

export const firingsOf = (by: Client, { id }: { id: string }) => by.call('GET /api/v1/schedules/{id}/firings', { id });

/** The latest firing, once it is over and its webhook was tried. */
export function settled(gateway: TestGateway, schedule: { id: string }, by = gateway.owner) {
  return vi.waitFor(async () => {
    await gateway.parts.schedules.scheduler.tick();
    const rows = await gateway.parts.db
      .selectFrom('firings')
      .selectAll()
      .where('scheduleId', '=', schedule.id)
      .execute();
    expect(rows.flatMap(({ status, delivery }) => [status, delivery]).join()).not.toMatch(/^$|due|ing/);
    return (await firingsOf(by, schedule))[0] as Firing;
  }, PATIENTLY);
}

/** Sets the clock, which then stands still, and lets the schedulers look at it. */
export async function moveClock(time: string, ...nodes: { parts: Pick<TestGateway['parts'], 'scheduler'> }[]) {
  vi.setSystemTime(time);
  await Promise.all(nodes.map(({ parts }) => parts.schedules.scheduler.tick()));
}

/** A receiver that checks signatures as Standard Webhooks describes. It answers with `statuses` in turn, then 200. */
export async function startReceiver(statuses: number[] = []) {
  const server = await using(serve((_request, response) => response.writeHead(statuses.shift() ?? 200).end()));
  const events = (secret: string | null) =>
    server.seen.map(({ headers, body }) => {
      const hmac = createHmac('sha256', Buffer.from(secret?.replace('whsec_', '') ?? '', 'base64'));
      const signature = hmac
        .update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`)
        .digest('base64');
      expect(headers['webhook-signature']).toBe(`v1,${signature}`);
      return JSON.parse(body);
    });
  return { ...server, events };
}

/** A schedule whose agent reads one page of a site and answers with it. `fire` makes its time come. */
export async function scheduledReader(gateway: TestGateway, site: { id: string }, url: string) {
  const script = [call('authenticated_fetch', { url }), ({ last }: { last: string }) => `Read: ${last}`];
  const { agent, model } = await scriptedAgent(gateway, script, { connections: [site.id] });
  await grant(gateway.owner, agent, site);
  const receiver = await startReceiver();
  const schedule = await addSchedule(gateway.owner, agent, { timeZone: 'Europe/Berlin', webhookUrl: receiver.url });
  async function fire() {
    const nextAt = new Date().toISOString();
    await gateway.parts.db.updateTable('schedules').set({ nextAt }).where('id', '=', schedule.id).execute();
    await vi.waitFor(async () => expect((await firingsOf(gateway.owner, schedule))[0]?.dueAt).toBe(nextAt), PATIENTLY);
    return settled(gateway, schedule);
  }
  return { agent, model, schedule, fire, delivered: () => receiver.events(schedule.webhookSecret) };
}
