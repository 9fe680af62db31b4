import { describe, expect, test, vi } from 'vitest';
import { useGateway } from '../../support/fixtures.ts';
import { call } from '../../support/model.ts';
import { answer, eventually, idIn } from '../live-view/support.ts';
import { grant, scriptedAgent } from '../runner/support.ts';
import { startDesk } from './desk.ts';

const gateway = useGateway();
const ARGUMENTS = { order: '103', note: 'Late & lost' };
const WRITES = ['/refund order_id=103', '/note text=Late+%26+lost'];

test.each(['table', 'cards'])('finds the row in a %s by its value, wherever it stands', async (layout) => {
  const desk = await startDesk(gateway);
  desk.state.layout = layout;
  expect(await desk.teach()).toContain('It sends POST /refund, POST /note .');
  desk.state.ids = [103, 1030, 102, 104];
  expect(await desk.run(ARGUMENTS)).toMatch(/^Done: refund.*Note 2 was added/s);
  expect(desk.writes).toEqual(WRITES);
  expect((await desk.tool('list_sites')).text).toMatch(
    /untrusted text:\n- refund\(order, note\) on .*, writes: "Refunds"$/,
  );
});

describe('stops before any write, with the step, the reason and the page', () => {
  test.each([
    ['the value is only in another column', { ids: [101, 102] }, 'has no such element'],
    ['two rows have it', { ids: [103, 103] }, '2 elements fit'],
    ['the button sends something else now', { deed: 'delete' }, 'POST /delete was stopped'],
    ['the form is for another record', { shift: 1 }, 'POST /refund was stopped'],
  ])('if %s', async (_, change, reason) => {
    const desk = await startDesk(gateway);
    await desk.teach();
    Object.assign(desk.state, change);
    const text = await desk.run(ARGUMENTS);
    expect(text).toMatch(
      /^procedure_stopped: refund stopped at step 2 of 4 \(click button "Refund" in the row with Order "103"\)/,
    );
    expect(text).toMatch(new RegExp(`${reason}.*It sent no write.*# Orders`, 's'));
    expect(desk.writes).toEqual([]);
  });
});

test.each([
  ['an error', { status: 500 }, 'answered 500', 1],
  ['the form again', { status: 200 }, 'and 303 when this worked', 1],
  ['a complaint', { refusesNotes: true }, 'The page says "That is not allowed."', 1],
])('a write that is answered with %s is not done, and is not repeated unasked', async (_, change, reason, count) => {
  const desk = await startDesk(gateway);
  await desk.teach();
  Object.assign(desk.state, change);
  expect(await desk.run(ARGUMENTS)).toMatch(new RegExp(`^procedure_stopped.*${reason}.*A write has been sent`));
  expect(await desk.run(ARGUMENTS)).toMatch(/^already_sent/);
  expect(desk.writes).toHaveLength(count);
});

test('arguments that do not fit are refused, and one in an address stays in its place', async () => {
  const desk = await startDesk(gateway);
  await desk.open('/files/report?q=tea');
  await desk.save({ file: 'report', word: 'tea' }, 'look');
  expect(await desk.run({ file: 'x' }, 'look')).toMatch(/^invalid_request: .*Give word too/);
  expect(await desk.run({ file: '..', word: 'a' }, 'look')).toMatch(/^invalid_request/);
  expect(await desk.run({ file: '../a b', word: 'b&c=d#' }, 'look')).toContain('Private text');
  expect(desk.portal.seen.map(({ url }) => url)).toContain('/files/..%2Fa%20b?q=b%26c%3Dd%23');
  expect(await desk.run({}, 'other')).toMatch(/^not_found/);
});

test('what could not be repeated rightly is not saved', async () => {
  const desk = await startDesk(gateway);
  expect(await desk.save({})).toMatch(/^browser_not_open/);
  await desk.refundByHand();
  expect(await desk.save({ order: 999 })).toContain('No step used the value given for order');
  expect(await desk.save({ order: 102, parcel: 102 })).toContain('have the same value');
  await desk.open('/vault');
  await desk.act({ action: 'type', ref: 'Code', text: 'hunter2-hunter2' });
  expect(await desk.save({})).toContain('types a password or a code');
  desk.state.layout = 'bare';
  await desk.refundByHand();
  expect(await desk.save({})).toContain('only its position tells');
  await desk.open();
  await desk.tool('browser_screenshot');
  await desk.act({ action: 'click', at: [600, 600] });
  expect(await desk.save({})).toContain('a point in a picture');
  const reader = await desk.another({ access: 'read' });
  await reader.open('/note');
  await reader.act({ action: 'click', ref: 'Add' });
  expect(await reader.save({})).toContain('a write that was not sent');
});

describe('under a grant', () => {
  test('`read` stops its writes, unless the grant names it, and then allows nothing else', async () => {
    const desk = await startDesk(gateway);
    await desk.teach();
    const reader = await desk.another({ access: 'read' });
    expect(await reader.run(ARGUMENTS)).toMatch(/^read_only_grant/);
    expect(desk.writes).toEqual([]);
    expect((await reader.regrant({ procedures: ['refund'] })).procedures).toEqual(['refund']);
    expect(await reader.run(ARGUMENTS)).toMatch(/^Done/);
    expect(await reader.act({ action: 'click', ref: 'Add' })).toMatch(/^read_only_grant/);
    expect(desk.writes).toEqual(WRITES);
    const rows = await gateway.owner.call('GET /api/v1/audit', {
      query: { agent: reader.agent.id, action: 'write.sent' },
    });
    expect(rows).toHaveLength(2);
    await reader.regrant({ paths: ['/note'] });
    expect(await reader.run(ARGUMENTS)).toMatch(/^path_not_granted/);
  });

  test("a change ends what was granted until the owner's yes, and nobody overwrites another's", async () => {
    const desk = await startDesk(gateway);
    await desk.teach();
    const reader = await desk.another({ procedures: ['refund'] });
    await reader.open();
    expect(await reader.save({})).toMatch(/^name_taken/);
    await desk.teach();
    expect((await reader.regrant({})).procedures).toEqual(['refund']);
    desk.state.deed = 'delete';
    expect(await desk.teach()).toContain("need the owner's yes again");
    expect(await reader.regrant({ enabled: true })).toMatchObject({ procedures: [], changedProcedures: ['refund'] });
    expect(await reader.run(ARGUMENTS)).toMatch(/^read_only_grant/);
    await expect(reader.regrant({ procedures: ['refund@1'] })).rejects.toMatchObject({ code: 'conflict' });
    await reader.regrant({ procedures: ['refund@2'] });
    expect(await reader.run(ARGUMENTS)).toMatch(/^Done/);
  });

  test('`ask` holds each write, and the same call goes on after it', async () => {
    const desk = await startDesk(gateway);
    await desk.teach();
    const asker = await desk.another({ access: 'ask' });
    const first = await asker.run(ARGUMENTS);
    expect(first).toMatch(/^approval_needed.*goes on after it/s);
    expect(idIn(await asker.run(ARGUMENTS))).toBe(idIn(first));
    await answer(gateway.owner, idIn(first));
    await answer(gateway.owner, idIn((await asker.run(ARGUMENTS)).replace(idIn(first), '')));
    expect(await asker.run(ARGUMENTS)).toContain('Done: refund');
    expect(desk.writes).toEqual(WRITES);
    await answer(gateway.owner, idIn(await asker.run(ARGUMENTS)), { answer: 'decline' });
    expect(await asker.run(ARGUMENTS)).toMatch(/^request_declined/);
    expect(desk.writes).toEqual(WRITES);
  });

  test("a built-in agent's one call waits for each yes", async () => {
    const desk = await startDesk(gateway);
    await desk.teach();
    const script = [
      call('run_procedure', { name: 'refund', arguments: ARGUMENTS }),
      ({ last }: { last: string }) => last,
    ];
    const { agent, run } = await scriptedAgent(gateway, script, { connections: [desk.site.id] });
    await grant(gateway.owner, agent, desk.site, 'ask');
    const ended = run();
    for (const _ of WRITES) {
      const { id } = await eventually(async () => {
        const open = (await gateway.owner.call('GET /api/v1/requests')).find(
          (request) => request.agent?.id === agent.id,
        );
        return open ?? expect.fail('no request');
      });
      await answer(gateway.owner, id);
    }
    expect(await ended).toMatchObject({
      status: 'succeeded',
      outcome: { answer: expect.stringContaining('Done: refund') },
    });
    expect(desk.writes).toEqual(WRITES);
  });
});

test('a task whose last step failed is saved only once it is finished', async () => {
  const desk = await startDesk(gateway);
  await desk.open('/note');
  await desk.act({ action: 'type', ref: 'Note', text: 'Broken' }, { action: 'click', ref: 'Send it' });
  expect(await desk.save({ note: 'Broken' })).toContain('The last step failed');
  await desk.act({ action: 'click', ref: 'Add' });
  expect(await desk.save({ note: 'Broken' })).toContain('It sends POST /note');
});

test('what the page before sends as it is left is no part of a task', async () => {
  const desk = await startDesk(gateway);
  await desk.open('/draft');
  await desk.open('/note');
  await vi.waitFor(() => expect(desk.portal.seen.map(({ url }) => url)).toContain('/unlock'), { timeout: 30_000 });
  await desk.act({ action: 'type', ref: 'Note', text: 'Broken' }, { action: 'click', ref: 'Add' });
  expect(await desk.save({ note: 'Broken' })).toMatch(/^Saved/);
  expect(await desk.run({ note: 'Late' })).toMatch(/^Done/);
  await desk.open('/draft');
  expect(await desk.run({ note: 'Lost' })).toMatch(/^Done/);
});
