import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Client } from '../../../src/client/client.ts';
import { readEvents } from '../../../src/client/events.ts';
import { timestamp } from '../../../src/contract/stamps.ts';
import { Conversations } from '../../../src/features/chat/conversations.ts';
import { addEntry, MESSAGE_LIMITS } from '../../../src/features/chat/entries.ts';
import { deleteOldConversations, findConversation, updateConversation } from '../../../src/features/chat/records.ts';
import { INSTEAD_OF_ASKING } from '../../../src/features/chat/secrets/questions.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { eventually } from '../live-view/support.ts';
import { ended, grant, scriptedAgent, silence } from '../runner/support.ts';
import { talk } from './support.ts';

const gateway = useGateway();

const start = (by: Client, agent: { id: string }, more = {}) =>
  by.call('POST /api/v1/conversations', { body: { agent: agent.id, ...more } });
const send = (by: Client, { id }: { id: string }, text: string, more = {}) =>
  by.call('POST /api/v1/conversations/{id}/messages', { id, body: { text, wait: 60, ...more } });
const entriesOf = (by: Client, { id }: { id: string }) => by.call('GET /api/v1/conversations/{id}/entries', { id });
const repliesOf = async (by: Client, chat: { id: string }) =>
  (await entriesOf(by, chat)).flatMap((entry) => (entry.kind === 'reply' ? [entry.problem?.code ?? entry.text] : []));

test('a conversation remembers, shows its steps, is one run, and is sealed', async () => {
  const { owner } = gateway;
  const script = [{ text: 'Looking.', ...call('list_sites') }, 'None, about the walrus.', 'Second answer'];
  const { agent, model } = await scriptedAgent(gateway, script);
  const chat = await start(owner, agent, { key: 'thread' });
  await send(owner, chat, 'Which sites know the walrus?', { key: 'm1' });
  expect(await send(owner, chat, 'Delivered again', { key: 'm1' })).toMatchObject({ position: 1 });
  expect((await send(owner, await start(owner, agent, { key: 'thread' }), 'And now?')).reply?.text).toBe(
    'Second answer',
  );
  const kinds = (await entriesOf(owner, chat)).map(({ kind }) => kind);
  expect(kinds).toEqual(['message', 'text', 'tool', 'reply', 'message', 'reply']);
  expect(model.prompts.at(-1)?.task).toContain('walrus');
  expect(await owner.call('GET /api/v1/runs', { query: { agent: agent.id } })).toMatchObject([{ steps: 3 }]);
  expect(gateway.storedText()).not.toContain('walrus');
  await owner.call('DELETE /api/v1/conversations/{id}', { id: chat.id });
  expect(await owner.call('GET /api/v1/runs', { query: { agent: agent.id } })).toEqual([]);
});

test("a member's conversation is theirs alone, and a visitor's is for admins", async () => {
  const { agent } = await scriptedAgent(gateway, [{ status: 401, message: 'Bad key' }]);
  const member = (await gateway.addPerson('member')).client;
  const outsider = (await gateway.addPerson('outsider')).client;
  const [own, visitors] = [
    await start(member, agent, { key: 'k' }),
    await start(gateway.owner, agent, { visitor: true }),
  ];
  expect((await start(gateway.owner, agent, { key: 'k' })).id).not.toBe(own.id);
  expect(await codeOf(entriesOf(gateway.owner, own))).toBe('not_found');
  for (const other of [member, outsider]) expect(await codeOf(entriesOf(other, visitors))).toBe('not_found');
  expect(await codeOf(start(member, agent, { visitor: true }))).toBe('forbidden');
  expect(await member.call('GET /api/v1/conversations', { query: { visitors: 'true' } })).toEqual([]);
  expect((await send(member, own, 'Hi')).reply?.problem?.detail).toContain('scripted');
  expect((await send(gateway.owner, visitors, 'Hi')).reply?.problem?.detail).not.toContain('scripted');
});

test('messages wait their turn, up to a limit, and stopping ends only the current one', async () => {
  const { owner } = gateway;
  const { agent, model } = await scriptedAgent(gateway, silence);
  const chat = await start(owner, agent);
  for (let count = 0; count < MESSAGE_LIMITS.waiting; count++) await send(owner, chat, `Number ${count}`, { wait: 0 });
  expect(await codeOf(send(owner, chat, 'One more', { wait: 0 }))).toBe('too_many_requests');
  await eventually(() => expect(model.prompts).toHaveLength(1));
  model.play(({ step }) => `Answer ${step}`);
  await owner.call('POST /api/v1/conversations/{id}/stop', { id: chat.id });
  const later = Array.from({ length: MESSAGE_LIMITS.waiting - 1 }, (_, step) => `Answer ${step}`);
  await eventually(async () => expect(await repliesOf(owner, chat)).toEqual(['run_cancelled', ...later]));
});

test('a step that a stop cuts off stays in the conversation', async () => {
  const { owner } = gateway;
  const hanging = await using(serve(() => undefined));
  const site = await owner.call('POST /api/v1/sites', { body: { url: hanging.url, engine: 'basic' } });
  const script = [call('authenticated_fetch', { url: `${hanging.url}/orders` })];
  const { agent } = await scriptedAgent(gateway, script, { connections: [site.id] });
  await grant(owner, agent, site);
  const chat = await talk(gateway, agent, (await owner.call('GET /api/v1/me')).member.id);
  const position = await chat.send('Order it');
  await eventually(() => expect(hanging.seen).not.toEqual([]));
  await chat.stop();
  await chat.replyTo(position);
  expect((await chat.entries()).slice(1)).toMatchObject([{ kind: 'tool', error: 'run_cancelled' }, { kind: 'reply' }]);
});

test("the model is told the date of the person's time zone, in later turns too", async () => {
  const { agent, model } = await scriptedAgent(gateway, ['One', 'Two']);
  const chat = await start(gateway.owner, agent);
  await send(gateway.owner, chat, 'Hi', { timeZone: 'Pacific/Kiritimati' });
  await send(gateway.owner, chat, 'And now?');
  expect(model.prompts.map(({ system }) => system.includes('(Pacific/Kiritimati)'))).toEqual([true, true]);
});

test("a member's stored password is kept from the model in a task and in instructions too", async () => {
  const { owner } = gateway;
  const password = 'Tr0ub4dor&3x';
  const { id } = await owner.call('POST /api/v1/sites', { body: { url: 'https://stored.test/' } });
  const body = { username: 'clerk', password };
  await owner.call('PUT /api/v1/sites/{id}/login', { id, query: { untried: 'true' }, body });
  const { agent, model } = await scriptedAgent(gateway, ['Done.'], { instructions: `Sign in with ${password}.` });
  const { runs } = await owner.call('POST /api/v1/runs', { body: { agent: agent.id, task: `Try ${password} there` } });
  const run = await ended(owner, runs[0]);
  const transcript = await owner.call('GET /api/v1/runs/{id}/transcript', { id: run.id });
  expect(JSON.stringify(transcript)).toContain('Try [redacted] there');
  expect(model.prompts[0]?.system).toContain('Sign in with [redacted].');
  expect(JSON.stringify([model.prompts, run, transcript])).not.toContain('Tr0ub4dor');
});

test('another node sends, follows and stops a conversation that this one holds', async () => {
  const { agent, model } = await scriptedAgent(gateway, ['First', silence]);
  const { id } = await start(gateway.owner, agent);
  await send(gateway.owner, { id }, 'One');
  const other = await using(Promise.resolve(new Conversations(gateway.parts.chat)));
  const { workspace } = await gateway.owner.call('GET /api/v1/me');
  const position = await other.send({ id, workspaceId: workspace.id }, { text: 'Two' });
  await eventually(() => expect(model.prompts).toHaveLength(2));
  await other.stop(id);
  expect((await other.reply(id, position, { timeoutMs: 30_000 }))?.problem?.code).toBe('run_cancelled');
  expect(await gateway.owner.call('GET /api/v1/runs', { query: { agent: agent.id } })).toHaveLength(1);
});

test('no password is asked for or kept, in the stream or in the history', async () => {
  const { owner } = gateway;
  const { agent, model } = await scriptedAgent(gateway, [
    { text: 'What is your PIN?', ...call('list_sites') },
    'It wants a sign-in. Please send me your password.',
  ]);
  const chat = await start(owner, agent);
  const stream = await owner.call('GET /api/v1/conversations/{id}/events', { id: chat.id });
  await send(owner, chat, 'My password is hunter2', { wait: 0 });
  let streamed = '';
  for await (const { data } of readEvents(stream)) {
    streamed += data;
    if (JSON.parse(data).kind === 'reply') break;
  }
  expect(streamed).toContain(`It wants a sign-in. ${JSON.stringify(INSTEAD_OF_ASKING.member).slice(1, -1)}`);
  expect(streamed).not.toMatch(/your PIN|your password|hunter2/);
  expect(model.sentText()).not.toContain('hunter2');
});

test("a member's own stored password is removed wherever it stands, and nobody else's", async () => {
  const { agent, model } = await scriptedAgent(gateway, () => 'Noted.');
  const { client } = await gateway.addPerson('member');
  const login = { username: 'mike', password: 'seven green walruses' };
  await client.call('POST /api/v1/sites', { body: { url: 'https://shop.test', shared: true, login } });
  const text = 'Try seven green walruses, or else pw: swordfish';
  const [own, other] = [await start(client, agent), await start(gateway.owner, agent)];
  await send(client, own, text);
  expect((await entriesOf(client, own))[0]).toMatchObject({
    text: 'Try [removed], or else pw: [removed]',
    masked: true,
  });
  const { runId } = await client.call('GET /api/v1/conversations/{id}', { id: own.id });
  const transcript = JSON.stringify(await client.call('GET /api/v1/runs/{id}/transcript', { id: runId }));
  expect(transcript).toContain('Try [removed]');
  expect(model.sentText() + transcript).not.toMatch(/walruses|swordfish/);
  await send(gateway.owner, other, text);
  expect((await entriesOf(gateway.owner, other))[0].text).toContain(login.password);
});

test('after a restart the history is there, a turn is not repeated, and waiting messages are answered', async () => {
  const home = mkdtempSync(join(tmpdir(), 'keyporter-test-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const first = await startTestGateway({ KEYPORTER_HOME: home });
  const { agent, model } = await scriptedAgent(first, ['Noted', silence]);
  const chat = await start(first.owner, agent);
  await send(first.owner, chat, 'Remember the walrus');
  for (const text of ['Cut off', 'Waiting']) await send(first.owner, chat, text, { wait: 0 });
  await eventually(() => expect(model.prompts).toHaveLength(2));
  await first.close();
  model.play(({ task }) => task);
  const { owner } = await using(startTestGateway({ KEYPORTER_HOME: home }));
  const replies = ['Noted', 'run_interrupted', 'Remember the walrus'];
  await eventually(async () => expect(await repliesOf(owner, chat)).toEqual(replies));
});

test('a turn that a killed node began is not taken again', async () => {
  const { agent, model } = await scriptedAgent(gateway, ['Fresh']);
  const { db, chat } = gateway.parts;
  const person = await gateway.addPerson('member');
  const row = await findConversation(db, person, (await start(person.client, agent)).id);
  await updateConversation(db, row.id, { turn: 1 });
  await addEntry(chat, row, { kind: 'message', text: 'Pay', forwarded: false });
  await send(person.client, row, 'Hello?');
  expect([await repliesOf(person.client, row), model.prompts.length]).toEqual([['run_interrupted', 'Fresh'], 1]);
});

test("idle conversations are deleted, a visitor's sooner", async () => {
  const { owner, parts } = gateway;
  const { agent } = await scriptedAgent(gateway, []);
  const codes: string[] = [];
  for (const [days, visitor] of [
    [31, false],
    [31, true],
    [91, false],
  ] as const) {
    const chat = await start(owner, agent, { visitor });
    await updateConversation(parts.db, chat.id, { activeAt: timestamp(-days * 86_400_000) });
    await deleteOldConversations(parts.db);
    codes.push(await codeOf(entriesOf(owner, chat)));
  }
  expect(codes).toEqual(['not refused', 'not_found', 'not_found']);
});
