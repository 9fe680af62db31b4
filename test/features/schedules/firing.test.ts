import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Scheduler } from '../../../src/features/schedules/scheduler.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { codeOf, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import type { Script } from '../../support/model.ts';
import { scriptedAgent, silence } from '../runner/support.ts';
import { addSchedule, firingsOf, moveClock, PATIENTLY, settled, startReceiver } from './support.ts';

const day = (date: number, clock = '08:00') => `2031-05-${String(date).padStart(2, '0')}T${clock}:00.000Z`;
beforeEach(() => void vi.setSystemTime(day(1, '07:00')));
afterEach(() => void vi.useRealTimers());

/** A schedule for 08:00 UTC on a gateway of its own, as the clock is the whole process's. */
async function daily(script: Script = ['Done.'], given = {}) {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const gateway = await using(startTestGateway(env));
  const { agent, model } = await scriptedAgent(gateway, script);
  const schedule = await addSchedule(gateway.owner, agent, given);
  const { id } = schedule;
  const dueTimes = async (by = gateway.owner) => (await firingsOf(by, schedule)).map(({ dueAt }) => dueAt).reverse();
  const another = () => using(startTestGateway(env));
  return { gateway, owner: gateway.owner, agent, model, schedule, id, dueTimes, another };
}

test('it fires at its time and not before, once among three schedulers on one store', async () => {
  const { gateway, model, schedule, dueTimes } = await daily();
  const rival = async () => ({
    parts: { schedules: { scheduler: await using(Promise.resolve(new Scheduler(gateway.parts.schedules))) } },
  });
  const nodes = [gateway, await rival(), await rival()];
  await moveClock(day(1, '07:59'), ...nodes);
  expect(await dueTimes()).toEqual([]);
  await moveClock(day(1), ...nodes);
  expect(await settled(gateway, schedule)).toMatchObject({
    status: 'succeeded',
    delivery: null,
    runs: [{ scheduleId: schedule.id, label: schedule.name }],
  });
  expect(await dueTimes()).toEqual([day(1)]);
  expect(model.prompts).toHaveLength(1);
});

test("the model is told the date in the schedule's time zone", async () => {
  const { gateway, model, schedule } = await daily(['Done.'], { timeZone: 'Asia/Tokyo' });
  await moveClock(day(1, '23:00'), gateway);
  await settled(gateway, schedule);
  expect(model.prompts[0]?.system).toContain('Today is 2031-05-02 (Asia/Tokyo), a Friday.');
});

test('times missed while the gateway was down come to one run', async () => {
  const { gateway, schedule, id, dueTimes, another } = await daily();
  await gateway.close();
  vi.setSystemTime(day(5, '12:00'));
  const restarted = await another();
  expect((await settled(restarted, schedule)).status).toBe('succeeded');
  expect(await dueTimes(restarted.owner)).toEqual([day(1)]);
  expect((await restarted.owner.call('GET /api/v1/schedules/{id}', { id })).nextAt).toBe(day(6));
});

test('a clock that steps back repeats nothing, and one that was years ahead does not silence it', async () => {
  const { gateway, schedule, dueTimes } = await daily();
  for (const time of [day(1), day(1, '07:00'), day(1), '2040-01-01T00:00Z', day(3, '07:00'), day(3)]) {
    await moveClock(time, gateway);
    await settled(gateway, schedule);
  }
  expect(await dueTimes()).toEqual([day(1), day(2), day(3)]);
});

test('a time that comes during a run is skipped, and running it by hand is refused', async () => {
  const { gateway, owner, model, schedule, id } = await daily([silence]);
  vi.setSystemTime(day(1, '07:59'));
  const { runs } = await owner.call('POST /api/v1/schedules/{id}/run', { id });
  await vi.waitFor(() => expect(model.prompts).toHaveLength(1), PATIENTLY);
  await moveClock(day(1), gateway);
  expect(await codeOf(owner.call('POST /api/v1/schedules/{id}/run', { id }))).toBe('conflict');
  await owner.call('POST /api/v1/runs/{id}/cancel', { id: runs[0]?.id ?? '' });
  expect(await firingsOf(owner, schedule)).toMatchObject([
    { status: 'skipped', problem: { code: 'conflict' }, runs: [] },
    { status: 'cancelled' },
  ]);
  expect((await owner.call('POST /api/v1/schedules/{id}/run', { id })).status).toBe('running');
});

test('a schedule that this node cannot read holds up no other', async () => {
  const { gateway, owner, agent, dueTimes } = await daily();
  const { id } = await addSchedule(owner, agent, { cron: '30 7 * * *' });
  await gateway.parts.db.updateTable('schedules').set({ timeZone: 'Newer/Zone' }).where('id', '=', id).execute();
  await moveClock(day(1), gateway);
  expect(await dueTimes()).toEqual([day(1)]);
});

test('times that pass during a pause are dropped', async () => {
  const { gateway, owner, id, dueTimes } = await daily();
  expect(await owner.call('POST /api/v1/schedules/{id}/pause', { id })).toMatchObject({ paused: true, nextAt: null });
  await owner.call('PATCH /api/v1/schedules/{id}', { id, body: { cron: '0 9 * * *' } });
  await moveClock(day(3, '12:00'), gateway);
  expect((await owner.call('POST /api/v1/schedules/{id}/resume', { id })).nextAt).toBe(day(4, '09:00'));
  await moveClock(day(3, '12:01'), gateway);
  expect(await dueTimes()).toEqual([]);
});

test('the checks of an interactive run are made at each firing, on the agent that was named', async () => {
  const receiver = await startReceiver();
  const { gateway, owner, agent, model, schedule } = await daily(['Done.'], { webhookUrl: receiver.url });
  await owner.call('DELETE /api/v1/agents/{id}', { id: agent.id });
  await scriptedAgent(gateway, ['Impostor.'], { name: agent.name });
  await owner.call('POST /api/v1/schedules/{id}/resume', { id: schedule.id });
  await moveClock(day(1), gateway);
  expect(await settled(gateway, schedule)).toMatchObject({
    status: 'failed',
    problem: { code: 'not_found' },
    runs: [],
    delivery: 'delivered',
  });
  expect(receiver.events(schedule.webhookSecret)).toMatchObject([{ type: 'schedule.failed' }]);
  expect(model.prompts).toEqual([]);
});

test('a result that was not delivered before a restart is delivered after it', async () => {
  const receiver = await startReceiver([503]);
  const { gateway, schedule, another } = await daily(['Done.'], { webhookUrl: receiver.url });
  await moveClock(day(1), gateway);
  await vi.waitFor(() => expect(receiver.seen).not.toEqual([]), PATIENTLY);
  await gateway.close();
  const { id, delivery } = await settled(await another(), schedule);
  expect(delivery).toBe('delivered');
  expect(receiver.events(schedule.webhookSecret).at(-1)).toMatchObject({ type: 'schedule.succeeded', data: { id } });
});

test.each([
  ['due', 'succeeded'],
  ['starting', 'failed'],
] as const)('a firing left %s by a killed node has %s a minute later', async (status, end) => {
  const { gateway, schedule } = await daily();
  const left = {
    scheduleId: schedule.id,
    memberId: schedule.memberId,
    runIds: '[]',
    dueAt: day(1, '07:00'),
    activeAt: day(1, '07:00'),
  };
  await gateway.parts.db
    .insertInto('firings')
    .values({ ...left, status })
    .execute();
  await moveClock(day(1, '07:02'), gateway);
  expect((await settled(gateway, schedule)).status).toBe(end);
});
