import { register } from 'node:module';
import { call, startModel, type Wire } from '../test/support/model.ts';
import type { Options, Usage } from '../test/support/models/wire.ts';
import { signedInPage, startPortal } from '../test/support/portal.ts';
import { printTable, type Row } from './measure.ts';

/** Against a token that is neither read from the cache nor written to it. */
const PRICES = { cached: 0.1, written: 1.25 };
const ORDERS_A_PAGE = 300;

const CACHES: [name: string, wire: Wire, model: string, options: Options][] = [
  ['Anthropic, at breakpoints', 'anthropic', 'claude-sonnet-4-5', {}],
  ['Claude through OpenRouter', 'openrouter', 'anthropic/claude-sonnet-4.5', { service: 'openrouter' }],
  ['By prefix, as OpenAI', 'openai', 'scripted', {}],
];

/** What a run that opens one page after another in the browser sends, and how much of it a cache serves. */
export async function run(): Promise<void> {
  register('../build/script-hooks.ts', import.meta.url);
  const gateway = await (await import('../test/support/gateway.ts')).startTestGateway();
  const { owner } = gateway;
  const portal = await startPortal({
    pages: { '/orders': ({ url }, response) => response.end(signedInPage(ordersOf(url))) },
  });
  const site = await owner.call('POST /api/v1/sites', { body: { url: `${portal.url}/home` } });
  await owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const rows: Row[] = [];
  for (const pages of [10, 30]) {
    for (const [name, wire, modelName, options] of CACHES) {
      const model = await startModel(
        ({ step }) => (step < pages ? call('browser_open', { url: `${portal.url}/orders?page=${step}` }) : 'Done.'),
        { ...options, counts: true },
      );
      const agent = await model.connect(owner, wire, undefined, { model: modelName });
      const body = { name: agent, instructions: 'Be brief.', model: agent, connections: [site.id] };
      await owner.call('POST /api/v1/definitions', { body });
      await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent, siteId: site.id, body: {} });
      const { runs } = await owner.call('POST /api/v1/runs', { body: { agent, task: 'Read the orders.' } });
      const ended = await owner.call('GET /api/v1/runs/{id}', { id: `${runs[0]?.id}`, query: { wait: 120 } });
      if (ended.steps !== pages + 1) throw new Error(`The run stopped early: ${JSON.stringify(ended.outcome)}`);
      rows.push([name, pages, ...figuresOf(model.usages)]);
      await model.close();
    }
  }
  printTable(['Cache', 'Pages', 'Input tokens', 'Cached', 'Cost, in plain tokens', 'Largest prompt'], rows);
  await portal.close();
  await gateway.close();
}

function ordersOf(page: string): string {
  const line = (_: unknown, index: number): string => `<p>Order ${index} of ${page} was sent, and paid in full.</p>`;
  return Array.from({ length: ORDERS_A_PAGE }, line).join('');
}

function figuresOf(usages: Usage[]): Row {
  const sum = (key: keyof Usage): number => usages.reduce((total, usage) => total + usage[key], 0);
  const [input, cached, written] = [sum('input'), sum('cached'), sum('written')];
  const cost = input - cached - written + cached * PRICES.cached + written * PRICES.written;
  return [input, `${Math.round((100 * cached) / input)}%`, cost, Math.max(...usages.map((usage) => usage.input))];
}
