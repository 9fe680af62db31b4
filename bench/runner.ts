import { register } from 'node:module';
import { fileURLToPath } from 'node:url';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { jsonSchema, stepCountIs, streamText } from 'ai';
import type { TestGateway } from '../test/support/gateway.ts';
import { call, type ScriptedModel, startModel, type Wire } from '../test/support/model.ts';
import { median, printTable } from './measure.ts';

const STEPS = 40;
const ROUNDS = 9;
const WARM_UP_ROUNDS = 3;

type Loop = () => Promise<unknown>;

/** A run as a user starts it: queued, claimed, with its limits, transcript and usage. The tool reads only the store. */
async function keyporterLoop({ owner }: TestGateway, model: ScriptedModel, wire: Wire): Promise<Loop> {
  const provider = await model.connect(owner, wire, wire);
  const site = await owner.call('POST /api/v1/sites', { body: { url: 'https://shop.test' } });
  const body = { name: wire, instructions: 'Be brief.', model: provider, connections: [site.id] };
  await owner.call('POST /api/v1/definitions', { body });
  await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: wire, siteId: site.id, body: {} });
  return async () => {
    const { runs } = await owner.call('POST /api/v1/runs', { body: { agent: wire, task: 'Go.' } });
    const run = await owner.call('GET /api/v1/runs/{id}', { id: `${runs[0]?.id}`, query: { wait: 120 } });
    if (run.steps !== STEPS) throw new Error(`The run stopped early: ${JSON.stringify(run.outcome)}`);
  };
}

/** The AI SDK's own loop over the same tool schemas, with tools that do nothing. */
async function bareLoop({ owner, clientFor }: TestGateway, model: ScriptedModel, wire: Wire): Promise<Loop> {
  const { token } = await owner.call('POST /api/v1/agents/{id}/tokens', { id: wire, body: {} });
  const offered = await clientFor(token).call('GET /api/v1/tools');
  const tools = offered.map(({ name, description, inputSchema }) => [
    name,
    { description, inputSchema: jsonSchema(inputSchema), execute: () => 'Nothing.' },
  ]);
  const settings = { baseURL: `${model.url}/v1`, apiKey: 'none', name: 'bare' };
  const provider = wire === 'anthropic' ? createAnthropic(settings) : createOpenAICompatible(settings);
  const options = { model: provider('scripted'), prompt: 'Go.', maxOutputTokens: 4096, stopWhen: stepCountIs(STEPS) };
  return async () => streamText({ ...options, tools: Object.fromEntries(tools) }).consumeStream();
}

async function timePerStep(loop: Loop): Promise<[wall: number, cpu: number]> {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await loop();
  const { user, system } = process.cpuUsage(cpu);
  return [(performance.now() - start) / STEPS, (user + system) / 1000 / STEPS];
}

/** The time of one step with a model that answers at once. The scripted model's own time is counted in. */
export async function run(): Promise<void> {
  register('../build/script-hooks.ts', import.meta.url);
  const { startTestGateway } = await import('../test/support/gateway.ts');
  const gateway = await startTestGateway();
  const model = await startModel(({ step }) =>
    step < STEPS - 1 ? { text: 'Looking.', ...call('list_sites') } : 'Done.',
  );
  const rows: string[][] = [];
  for (const wire of ['anthropic', 'openai'] as const) {
    const loops = [
      { name: 'Keyporter', loop: await keyporterLoop(gateway, model, wire), times: [] as [number, number][] },
      { name: 'AI SDK alone', loop: await bareLoop(gateway, model, wire), times: [] as [number, number][] },
    ];
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      for (const { loop, times } of loops) times.push(await timePerStep(loop));
    }
    for (const { name, times } of loops) {
      const warm = times.slice(WARM_UP_ROUNDS);
      const figures = [warm.map(([wall]) => wall), warm.map(([, cpu]) => cpu)];
      rows.push([name, wire, ...figures.map((values) => median(values).toFixed(1))]);
    }
  }
  printTable([`Loop, ${STEPS} steps`, 'Wire', 'ms a step', 'CPU ms a step'], rows);
  await model.close();
  await gateway.close();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
