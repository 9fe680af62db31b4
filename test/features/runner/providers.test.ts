import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { ProviderKind } from '../../../src/contract/model-providers.ts';
import { apiOf, baseUrlOf } from '../../../src/features/runner/providers/address.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { call, MODEL_KEY, passCheck, type Reply, type Script, startModel } from '../../support/model.ts';
import { THOUGHT } from '../../support/models/wire.ts';
import { talk } from '../chat/support.ts';
import { SERVICES } from './services.ts';
import { define, ended, inTurn, scriptedAgent } from './support.ts';

const gateway = useGateway();
const LIST = call('list_sites');
const check = (name: string) => gateway.owner.call('POST /api/v1/model-providers/{name}/check', { name });
const ownerId = async () => (await gateway.owner.call('GET /api/v1/me')).member.id;

describe.each(Object.entries(SERVICES))('%s', (name, service) => {
  test('gets its reasoning back at each step, which nobody else sees, and passes the check', async () => {
    const both = { text: 'Looking.', calls: [...LIST.calls, ...LIST.calls] };
    const { model, provider, run } = await scriptedAgent(gateway, [LIST, both, 'None.'], service);
    const done = await run();
    expect([done.outcome?.answer, done.outcome?.problem, model.refusals]).toEqual(['None.', null, []]);
    expect(model.prompts.map(({ thoughts, results }) => `${thoughts} ${results.length}`)).toEqual([
      '0 0',
      '1 1',
      '2 3',
    ]);
    expect(JSON.stringify(model.prompts[0]?.request.headers)).toContain(MODEL_KEY);
    const transcript = await gateway.owner.call('GET /api/v1/runs/{id}/transcript', { id: done.id });
    expect(JSON.stringify(transcript) + gateway.storedText()).not.toContain(THOUGHT);
    expect(await check(provider)).toMatchObject({ model: service.settings.model });
    expect(model.refusals).toEqual([]);
  });

  test('a reply that is cut off is no answer', async () => {
    const { model, run } = await scriptedAgent(gateway, [], service);
    const codeAfter = async (reply: Reply) => {
      model.play(() => reply);
      const { outcome, status } = await run();
      expect([status, outcome?.answer]).toEqual(['failed', null]);
      return outcome?.problem?.detail;
    };
    expect(await codeAfter({ text: 'The total is', cut: 'length' })).toContain('length limit');
    if (name !== 'ollama') expect(await codeAfter({ text: 'The total is', cut: 'filter' })).toContain('content filter');
  });
});

test('each provider is asked again when its stream breaks off or reports an error', async () => {
  const runs = Object.entries(SERVICES).flatMap(([name, service]) =>
    (['connection', 'overloaded'] as const).map(async (cut) => {
      const { run } = await scriptedAgent(gateway, inTurn({ ...LIST, text: 'Hal', cut }, 'Whole.'), service);
      expect(await run(), `${name}, ${cut}`).toMatchObject({ steps: 1, outcome: { answer: 'Whole.' } });
    }),
  );
  await Promise.all(runs);
});

test('a conversation goes on through every provider, and each gets only its own reasoning', async () => {
  const script: Script = ({ step }) => (step % 2 ? `Turn ${(step + 1) / 2}` : LIST);
  const { agent } = await scriptedAgent(gateway, []);
  const chat = await talk(gateway, agent, await ownerId());
  let turn = 0;
  for (const { wire, settings, options } of Object.values(SERVICES).reverse()) {
    const model = await using(startModel(script, options));
    await model.connect(gateway.owner, wire, 'changing', settings);
    const body = { name: agent.name, instructions: 'Be brief.', model: 'changing' };
    await gateway.owner.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
    for (const _ of [1, 2]) expect(await chat.say('Go on.')).toMatchObject({ text: `Turn ${++turn}`, problem: null });
    const thoughts = model.prompts.map((prompt) => prompt.thoughts);
    // Google's imitation of OpenAI signs only calls.
    expect([wire, model.refusals, thoughts]).toEqual([
      wire,
      [],
      options.service === 'google' ? [0, 1, 1, 2] : [0, 1, 2, 3],
    ]);
  }
  expect(gateway.storedText()).not.toContain(THOUGHT);
});

test('thinking goes back after a restart', async () => {
  const env = { KEYPORTER_HOME: mkdtempSync(join(tmpdir(), 'keyporter-test-')) };
  onTestFinished(() => rmSync(env.KEYPORTER_HOME, { recursive: true, force: true }));
  const first = await startTestGateway(env);
  const { agent, model } = await scriptedAgent(first, [LIST, 'One', 'Two'], SERVICES.anthropic);
  const { id } = await talk(first, agent, null);
  const say = async ({ parts: { chat } }: typeof first) => {
    const row = await chat.db.selectFrom('conversations').selectAll().executeTakeFirstOrThrow();
    return chat.conversations.reply(id, await chat.conversations.send(row, { text: 'Go.' }), { timeoutMs: 60_000 });
  };
  await say(first);
  await first.close();
  expect((await say(await using(startTestGateway(env))))?.text).toBe('Two');
  expect([model.refusals, model.prompts.at(-1)?.thoughts]).toEqual([[], 2]);
});

test.each([
  ['azure', '/openai/deployments/big?api-version=2024-10-21', '/openai/deployments/..%2Fsmall/chat/completions'],
  ['gemini', '/v1beta/openai', '/v1beta/models/..%2Fsmall:streamGenerateContent'],
] as const)("an agent's own model is asked at %s, and cannot choose the path", async (wire, url, path) => {
  const { owner } = gateway;
  const model = await using(startModel());
  const { agent } = await define(owner, { model: `${await model.connect(owner, wire, undefined, { url })}/../small` });
  for (const run of (await owner.call('POST /api/v1/runs', { body: { agent: agent.id, task: 'Go.' } })).runs)
    await ended(owner, run);
  expect(model.seen.map((request) => request.url.split('?')[0])).toEqual([path]);
});

test('Claude gets no thinking whose prompt has changed since', async () => {
  const { agent, model, provider } = await scriptedAgent(gateway, [LIST, 'One', LIST, 'Two'], SERVICES.anthropic);
  const chat = await talk(gateway, agent, await ownerId());
  await chat.say('Go.');
  const body = { name: agent.name, instructions: 'Be kind.', model: provider };
  await gateway.owner.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  expect((await chat.say('Again.'))?.text).toBe('Two');
  expect([model.refusals, model.prompts.map(({ thoughts }) => thoughts)]).toEqual([[], [0, 1, 0, 1]]);
});

test.each(['anthropic', 'openai', 'gemini'] as const)(
  '%s with another account goes on without the old signatures',
  async (name) => {
    const options = { ...SERVICES[name].options };
    const { agent, model } = await scriptedAgent(gateway, [LIST, 'One', LIST, 'Two'], { ...SERVICES[name], options });
    const chat = await talk(gateway, agent, await ownerId());
    await chat.say('Go.');
    options.account = 'second';
    expect([(await chat.say('Again.'))?.text, model.refusals.length]).toEqual(['Two', 1]);
  },
);

test.each([
  ['Groq takes no reasoning back', 'openai', { service: 'groq', thinks: true }],
  ["a proxy's model takes tools only over Responses", 'openai', { service: 'openai', thinks: true }],
  ["Azure's deployment does not reason", 'azure', { service: 'azure' }],
] as const)('%s, which is learnt from one refusal', async (_name, wire, options) => {
  const { model, run } = await scriptedAgent(gateway, [LIST, LIST, LIST], { wire, options });
  expect([(await run()).outcome?.answer, model.refusals.length]).toEqual(['Done.', 1]);
});

test('Responses stores nothing, and leaves optional arguments optional', async () => {
  const { model, run } = await scriptedAgent(gateway, [], SERVICES.openai);
  await run();
  const { store, tools } = JSON.parse(`${model.prompts[0]?.request.body}`);
  expect([store, tools[0].strict]).toEqual([false, false]);
});

test.each([
  [
    '/openai/deployments/big/chat/completions?api-version=2024-10-21',
    false,
    '/openai/deployments/big/chat/completions?api-version=2024-10-21',
  ],
  ['/openai/deployments/big/chat/completions?api-version=2024-10-21', true, '/openai/v1/responses'],
  ['/openai/deployments/big?api-version=2025-04-01-preview', true, '/openai/responses?api-version=2025-04-01-preview'],
  ['/openai/responses?api-version=2025-04-01-preview', true, '/openai/responses?api-version=2025-04-01-preview'],
  ['/openai/v1/?api-version=preview', true, '/openai/v1/responses?api-version=preview'],
])('Azure at %s (reasoning: %s) is asked at %s', async (url, thinks, asked) => {
  const model = await using(startModel([], { service: 'azure', thinks }));
  expect((await check(await model.connect(gateway.owner, 'openai', undefined, { url }))).api).toBe('azure');
  expect(model.seen.at(-1)).toMatchObject({ url: asked, headers: { 'api-key': MODEL_KEY } });
});

test('an Azure model without Responses is asked over chat completions', async () => {
  const body = { error: { code: 'OperationNotSupported', message: 'The requested operation is unsupported.' } };
  const script: Script = ({ request }) => (request.url.endsWith('/responses') ? { status: 400, body } : 'Hello.');
  const { run } = await scriptedAgent(gateway, script, { wire: 'azure', options: { service: 'azure' } });
  expect((await run()).outcome?.answer).toBe('Hello.');
});

test.each<[string, string, string?, ProviderKind?]>([
  ['https://api.openai.com/v1', 'openai-responses'],
  ['https://eu.api.openai.com/v1/chat/completions', 'openai-responses', 'https://eu.api.openai.com/v1'],
  ['https://api.openai.com/v1', 'openai-compatible', undefined, 'openai-compatible'],
  ['https://api.openai.com.example.test/v1', 'openai-compatible'],
  ['https://api.anthropic.com/v1', 'anthropic'],
  ['https://a.openai.azure.com', 'azure', 'https://a.openai.azure.com/openai/v1'],
  ['https://a.services.ai.azure.com/models?api-version=2024-05-01-preview', 'openai-compatible'],
  ['https://generativelanguage.googleapis.com/v1beta/openai', 'gemini'],
  ['https://gw.test/v1beta/models/m:generateContent?key=secret', 'gemini', 'https://gw.test/v1beta', 'gemini'],
  ['https://openrouter.ai/', 'openrouter', 'https://openrouter.ai/api/v1'],
  ['https://api.cerebras.ai/v1', 'cerebras'],
  ['http://localhost:11434/v1', 'ollama'],
  ['http://localhost:11434/api/chat', 'ollama', 'http://localhost:11434/api'],
  ['https://api.groq.com/openai/v1', 'openai-compatible'],
])('%s speaks %s', (url, api, stored = url, kind = 'openai') => {
  expect([baseUrlOf(kind, new URL(url)), apiOf({ kind, url: stored })]).toEqual([stored, api]);
});

test.each<[string, Script]>([
  ['the first request.*key', () => ({ status: 401 })],
  ['the first request.*cannot call tools', () => ({ status: 400, message: 'gemma3 does not support tools' })],
  ['the tool call', () => 'OK'],
  ['the second step.*400', (prompt) => (prompt.step ? { status: 400 } : passCheck(prompt))],
  ['the second step.*did not repeat', (prompt) => (prompt.step ? 'No idea.' : passCheck(prompt))],
])('the check fails at %s', async (part, script) => {
  const model = await using(startModel(script));
  await expect(check(await model.connect(gateway.owner, 'openai'))).rejects.toThrow(new RegExp(`failed at ${part}`));
});
