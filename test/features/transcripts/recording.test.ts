import { afterEach, expect, test, vi } from 'vitest';
import { followRun } from '../../../src/client/follow-run.ts';
import { Secret } from '../../../src/contract/secret.ts';
import { deleteOldTasks } from '../../../src/features/runner/tasks.ts';
import { TRANSCRIPT_LIMITS } from '../../../src/features/transcripts/recording.ts';
import { callTool } from '../../../src/tools/call.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { sessionOf, signedInPage, startPortal } from '../../support/portal.ts';
import { grant, scriptedAgent } from '../runner/support.ts';
import { everythingKept, latestRun, openRun, pictureOf, stepsOf } from './support.ts';

const gateway = useGateway();
const DAY_MS = 86_400_000;
const limits = { ...TRANSCRIPT_LIMITS };
afterEach(() => {
  Object.assign(TRANSCRIPT_LIMITS, limits);
  vi.useRealTimers();
});

async function signedInAgent() {
  const portal = await using(
    startPortal({ pages: { '/echo': (request, response) => response.end(signedInPage(`Key ${sessionOf(request)}`)) } }),
  );
  const connected = await gateway.connect({ url: `${portal.url}/home` });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: connected.site.id, body: portal.stateFile() });
  return { portal, cookie: [...portal.sessions][0] as string, ...connected };
}

test("an outside agent's calls and refusals are kept in order, sealed and without secrets", async () => {
  const { portal, cookie, agent, read, tool } = await signedInAgent();
  await read(`${portal.url}/plantedpage`);
  await read(`${portal.url}/echo?k=${cookie}&access_token=abc123def456`);
  await codeOf(read('https://user:hunter2x@elsewhere.test/'));
  await codeOf(tool('authenticated_fetch', { find: cookie }));

  const steps = await stepsOf(gateway.owner, await latestRun(gateway.owner, agent));
  expect(steps).toMatchObject([
    {
      position: 1,
      kind: 'tool',
      tool: 'authenticated_fetch',
      error: null,
      ms: expect.any(Number),
      text: expect.stringContaining('Private text of /plantedpage'),
    },
    { position: 2, arguments: JSON.stringify({ url: `${portal.url}/echo?k=[redacted]&access_token=[redacted]` }) },
    { position: 3, error: 'credentials_in_url' },
    { position: 4, error: 'invalid_request', arguments: '{"find":"[redacted]"}' },
  ]);
  const kept = await everythingKept(gateway);
  for (const secret of [cookie, 'hunter2x', 'abc123def456']) expect(kept).not.toContain(secret);
  const [row] = await gateway.parts.db.selectFrom('transcriptParts').selectAll().execute();
  const moved = row && gateway.parts.keyring.unseal('transcriptParts', { ...row, id: 'run_other:1' });
  await expect(moved).rejects.toThrow();
  expect(gateway.storedText()).not.toContain('Private text of');
});

test("a run's own secrets are masked in what a tool returns", async () => {
  const { run } = await openRun(gateway);
  const { owner } = gateway;
  const site = await owner.call('POST /api/v1/sites', { body: { url: 'https://shop.test', name: 'planted-secret' } });
  await grant(owner, run.caller.agent, site);
  run.mask.redactor.add(new Secret('planted-secret'), 'password');
  const { text } = await callTool(gateway.parts.toolbox, run, {
    name: 'list_sites',
    input: {},
    signal: new AbortController().signal,
  });
  expect(text).toContain('[redacted]');
});

test('personal details are masked in every kind of step, before a long text is cut', async () => {
  const { run, say } = await openRun(gateway);
  const email = 'k7planted@inbox.test';
  run.mask.details.push(
    { kind: 'email', value: email },
    { kind: 'phone', value: '+1 202-555-0142' },
    { kind: 'other', value: 'Ida' },
  );
  say(`I am IDA of Idaho, (202) 555 0142, ${encodeURIComponent(email)}`);
  gateway.parts.transcripts.add(run, { kind: 'mail', from: 'club@club.test', subject: 'Hi Ida', text: `To ${email}` });
  say(`${'x'.repeat(limits.stepCharacters - 10)} ${email} and more`);

  const [said, mail, long] = await stepsOf(gateway.owner, run);
  expect(said).toMatchObject({ text: 'I am *** of Idaho, ***-***-****, ***@***.com' });
  expect(mail).toMatchObject({ from: 'club@club.test', subject: 'Hi ***', text: 'To ***@***.com' });
  expect(long).toMatchObject({ text: expect.stringMatching(/x \*\*\*@\*\*\*\.c\n\[11 more characters not kept]$/) });
});

test("only its principal reads a transcript, and an admin only a visitor's", async () => {
  const [member, admin, outsider] = [
    await gateway.addPerson('member'),
    await gateway.addPerson('admin'),
    await gateway.addPerson('outsider'),
  ];
  const [own, visitors] = [await openRun(gateway, member.id), await openRun(gateway, null)];
  for (const { say } of [own, visitors]) say('Hello');
  expect(await stepsOf(member.client, own)).toHaveLength(1);
  expect(await stepsOf(admin.client, visitors)).toHaveLength(1);
  for (const [{ client }, run] of [
    [admin, own],
    [outsider, own],
    [member, visitors],
    [outsider, visitors],
  ] as const) {
    for (const reading of [
      () => stepsOf(client, run),
      () => followRun(client, run.id).next(),
      () => pictureOf(client, run, 1),
    ])
      await expect(reading()).rejects.toThrow('no such run');
  }
  expect(await codeOf(stepsOf((await gateway.addAgent()).client, own))).toBe('forbidden');
});

test('pages of steps neither skip nor repeat one', async () => {
  const { id, say } = await openRun(gateway);
  for (let count = 1; count <= 250; count++) say(`${count}`);
  const page = await gateway.owner.call('GET /api/v1/runs/{id}/transcript', { id, query: { after: 95, limit: 110 } });
  expect(page.map(({ position }) => position)).toEqual(Array.from({ length: 110 }, (_, index) => 96 + index));
  expect(await stepsOf(gateway.owner, { id }, 250)).toEqual([]);
});

test.each(['runCharacters', 'waitingCharacters'])(
  'past %s calls are kept in brief, and past the steps only the outcome',
  async (limit) => {
    Object.assign(TRANSCRIPT_LIMITS, { [limit]: 150, runSteps: 3 });
    const { run } = await openRun(gateway);
    const { transcripts } = gateway.parts;
    for (let count = 0; count < 6; count++)
      transcripts.add(run, { kind: 'tool', tool: 'read', arguments: '{}', text: 'x'.repeat(100), error: null, ms: 1 });
    transcripts.add(run, {
      kind: 'outcome',
      status: 'succeeded',
      answer: 'Done',
      problem: null,
      goal: null,
      obstacles: [],
    });
    expect(await stepsOf(gateway.owner, run)).toMatchObject([
      { text: 'x'.repeat(100) },
      { text: 'x'.repeat(100) },
      { tool: 'read', text: expect.stringContaining('size limit') },
      { kind: 'note' },
      { answer: 'Done' },
    ]);
  },
);

test('a run that was deleted before its steps were written costs no other run its steps', async () => {
  const [gone, kept] = [await openRun(gateway), await openRun(gateway)];
  await gateway.owner.call('DELETE /api/v1/agents/{id}', { id: gone.run.caller.agent.id });
  for (const { say } of [gone, kept]) say('Hello');
  expect(await stepsOf(gateway.owner, kept)).toHaveLength(1);
});

test('steps that wait are written at shutdown', async () => {
  const env = { KEYPORTER_HOME: temporaryFolder() };
  const first = await startTestGateway(env);
  const run = await openRun(first);
  run.say('Last words');
  await first.close();
  expect(await stepsOf((await using(startTestGateway(env))).owner, run)).toMatchObject([{ text: 'Last words' }]);
});

test('steps, task and outcome are deleted after the set time', async () => {
  const brief = await using(startTestGateway({ KEYPORTER_TRANSCRIPT_KEEP: '2d' }));
  const { db, transcripts } = brief.parts;
  const run = await (await scriptedAgent(brief, ['Answered.'])).run();
  const rows = async () =>
    (
      await Promise.all(
        (['transcriptParts', 'tasks'] as const).map((table) => db.selectFrom(table).select('id').execute()),
      )
    ).flat();
  const sweep = () => Promise.all([transcripts.sweep(), deleteOldTasks(db, 2 * DAY_MS)]);
  vi.setSystemTime(Date.now() + DAY_MS);
  await sweep();
  expect((await stepsOf(brief.owner, run)).at(-1)).toMatchObject({ kind: 'outcome', answer: 'Answered.' });

  vi.setSystemTime(Date.now() + DAY_MS + 1000);
  expect(await stepsOf(brief.owner, run)).toEqual([]);
  await sweep();
  expect(await rows()).toEqual([]);
  expect(await brief.owner.call('GET /api/v1/runs/{id}', run)).toMatchObject({ status: 'succeeded', outcome: null });
});

test('a time of 0 keeps no step, yet the run gives its outcome', async () => {
  const none = await using(startTestGateway({ KEYPORTER_TRANSCRIPT_KEEP: '0' }));
  const run = await (await scriptedAgent(none, ['Answered.'])).run();
  expect(await none.parts.db.selectFrom('transcriptParts').select('id').execute()).toEqual([]);
  await none.parts.transcripts.sweep();
  expect((await none.owner.call('GET /api/v1/runs/{id}', { id: run.id })).outcome?.answer).toBe('Answered.');
});
