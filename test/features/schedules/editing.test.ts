import { expect, test, vi } from 'vitest';
import { getRow, updateRows } from '../../../src/core/store/database.ts';
import { addMissingIds } from '../../../src/features/schedules/cast.ts';
import { sealOrder } from '../../../src/features/schedules/records.ts';
import { codeOf, useGateway } from '../../support/fixtures.ts';
import { call } from '../../support/model.ts';
import { scriptedAgent, signedInSite } from '../runner/support.ts';
import { addSchedule, firingsOf, PATIENTLY, settled, startReceiver } from './support.ts';

const gateway = useGateway();

test('what could never run or be delivered is refused when it is saved', async () => {
  const { owner } = gateway;
  const { agent } = await scriptedAgent(gateway, []);
  const { name } = await addSchedule(owner, agent);
  const refused = (given: object) => codeOf(addSchedule(owner, agent, given));
  expect(await refused({ name: name.toUpperCase() })).toBe('name_taken');
  expect(await refused({ cron: 'daily' })).toBe('invalid_schedule');
  expect(await refused({ run: { agent: agent.name } })).toBe('invalid_request');
  expect(await refused({ run: { agent: 'nobody', task: 'Go.' } })).toBe('not_found');
  expect(await refused({ webhookUrl: 'file:///tmp/results' })).toBe('scheme_not_allowed');
  expect(await refused({ webhookUrl: gateway.url })).toBe('blocked_address');
});

test('the signing secret is shown once, is sealed, and changes only with the webhook', async () => {
  const { owner } = gateway;
  const { agent } = await scriptedAgent(gateway, ['Done.']);
  const receiver = await startReceiver();
  const { id, webhookSecret } = await addSchedule(owner, agent, { webhookUrl: `${receiver.url}/plantedpath` });
  const renamed = await owner.call('PATCH /api/v1/schedules/{id}', { id, body: { name: 'renamed' } });
  await owner.call('POST /api/v1/schedules/{id}/run', { id: 'Renamed' });
  await settled(gateway, { id });
  expect(receiver.events(webhookSecret)).toMatchObject([{ data: { schedule: { name: 'renamed' } } }]);
  const shown = JSON.stringify([renamed, await owner.call('GET /api/v1/schedules')]);
  expect(shown + gateway.storedText()).not.toContain(webhookSecret);
  expect(gateway.storedText()).not.toContain('plantedpath');
  const moved = await owner.call('PATCH /api/v1/schedules/{id}', { id, body: { webhookUrl: receiver.url } });
  expect(moved.webhookSecret).toMatch(/^whsec_/);
  expect(moved.webhookSecret).not.toBe(webhookSecret);
  await owner.call('DELETE /api/v1/schedules/{id}', { id });
  const audited = (await owner.call('GET /api/v1/audit')).map(({ action }) => action);
  expect(audited).toEqual(expect.arrayContaining(['add', 'edit', 'run', 'remove'].map((verb) => `schedule.${verb}`)));
});

test("an admin can stop a member's schedule, but can neither read it nor run it as the member", async () => {
  const [member, other, outsider] = [
    await gateway.addPerson('member'),
    await gateway.addPerson('member'),
    await gateway.addPerson('outsider'),
  ];
  const { owner } = gateway;
  const { id } = await addSchedule(member.client, (await scriptedAgent(gateway, [])).agent);
  for (const { client } of [other, outsider]) {
    expect(await client.call('GET /api/v1/schedules')).toEqual([]);
    expect(await codeOf(client.call('POST /api/v1/schedules/{id}/pause', { id }))).toBe('not_found');
  }
  expect(await owner.call('POST /api/v1/schedules/{id}/pause', { id })).toMatchObject({
    paused: true,
    run: null,
    memberId: member.id,
  });
  for (const route of [
    'POST /api/v1/schedules/{id}/resume',
    'POST /api/v1/schedules/{id}/run',
    'GET /api/v1/schedules/{id}/firings',
  ] as const)
    expect(await codeOf(owner.call(route, { id }))).toBe('forbidden');
  expect(await codeOf(owner.call('PATCH /api/v1/schedules/{id}', { id, body: { name: 'mine' } }))).toBe('forbidden');
});

test("after a takeover it acts for the new editor, and neither gets the other's results", async () => {
  const [member, { owner }] = [await gateway.addPerson('member'), gateway];
  let answer = (_text: string) => {};
  const { agent, model } = await scriptedAgent(gateway, [
    () =>
      new Promise<string>((resolve) => {
        answer = resolve;
      }),
  ]);
  const [members, owners] = [await startReceiver(), await startReceiver()];
  const { id } = await addSchedule(member.client, agent, { webhookUrl: members.url });
  const { runs } = await member.client.call('POST /api/v1/schedules/{id}/run', { id });
  expect(runs).toMatchObject([{ memberId: member.id }]);
  await vi.waitFor(() => expect(model.prompts).toHaveLength(1), PATIENTLY);

  const taken = await owner.call('PATCH /api/v1/schedules/{id}', {
    id,
    body: { run: { agent: agent.name, task: 'Mine.' } },
  });
  expect(taken).toMatchObject({ webhookUrl: null, last: null });
  const { webhookSecret } = await owner.call('PATCH /api/v1/schedules/{id}', { id, body: { webhookUrl: owners.url } });
  model.play(["The owner's."]);
  answer("The member's.");
  await settled(gateway, { id });
  await owner.call('POST /api/v1/schedules/{id}/run', { id });
  await settled(gateway, { id });

  expect(await firingsOf(owner, { id })).toMatchObject([{ runs: [{ memberId: taken.memberId }] }]);
  expect(owners.events(webhookSecret)).toMatchObject([{ data: { runs: [{ outcome: { answer: "The owner's." } }] } }]);
  expect(members.seen).toEqual([]);
});

test('it follows what it names through a rename, also if an earlier version stored it', async () => {
  const { owner, parts } = gateway;
  const { agent, provider } = await scriptedAgent(gateway, [
    call('report_outcome', { goal: 'blocked', summary: 'No.' }),
  ]);
  const persona = await owner.call('POST /api/v1/personas', { body: { name: 'early', goal: 'Join.' } });
  const { site } = await signedInSite(gateway);
  const run = { target: site.url, personas: ['early'], logins: [site.name], model: provider };
  const [fresh, old] = [await addSchedule(owner, agent, { run }), await addSchedule(owner, agent, { run })];
  const ofAgent = await addSchedule(owner, agent);
  const row = await getRow(parts.db, 'schedules', { id: old.id });
  const sealed = await sealOrder(parts.schedules.sealer, row, { run, agentId: undefined, webhook: null });
  await updateRows(parts.db, 'schedules', { id: old.id }, { sealed, hasIds: null });
  await addMissingIds(parts.schedules);

  await owner.call('PATCH /api/v1/personas/{id}', { id: persona.id, body: { name: 'late' } });
  await owner.call('POST /api/v1/personas', { body: { name: 'early', goal: 'Take its place.' } });
  await owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { name: 'moved' } });
  const body = { name: 'reborn', instructions: 'Go.', model: provider };
  await owner.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  expect((await owner.call('GET /api/v1/schedules/{id}', { id: ofAgent.id })).run?.agent).toBe('reborn');
  for (const { id } of [fresh, old]) {
    expect((await owner.call('GET /api/v1/schedules/{id}', { id })).run).toMatchObject({
      personas: ['late'],
      logins: ['moved'],
    });
    await owner.call('POST /api/v1/schedules/{id}/run', { id });
    expect(await settled(gateway, { id })).toMatchObject({
      status: 'failed',
      problem: { code: 'goal_not_reached' },
      runs: [{ persona: { id: persona.id } }],
    });
  }
});
