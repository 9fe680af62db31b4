import { clientFor } from '../../cli/connection.ts';
import type { GrantInput } from '../../contract/api/agents.ts';
import type { AuditEntry } from '../../contract/api/audit.ts';
import type { ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { Gateway } from '../gateway.ts';
import type { Shop } from './shop.ts';

interface Call {
  /** The page that it was about. */
  url: string;
  text: string;
  ms: number;
}

export interface Report extends Record<'first' | 'second' | 'refused' | 'held' | 'saved' | 'repeated', Call> {
  /** Of the order in question, as the shop had it after each of these. */
  statuses: Record<'held' | 'allowed' | 'repeated', string | undefined>;
  signIns: number;
  audit: AuditEntry[];
}

/** What an owner and an agent do in the demo, through the REST API. */
export async function playScenes({ url, ownerToken }: Gateway, shop: Shop): Promise<Report> {
  const owner = clientFor({ url, token: ownerToken.reveal() });
  const orders = `${shop.url}/orders`;
  const site = await owner.call('POST /api/v1/sites', { body: { url: orders, name: 'shop', login: shop.login } });
  const { id, token } = await owner.call('POST /api/v1/agents', { body: { name: 'assistant' } });
  const agent = clientFor({ url, token });
  const statusOf = (order: number): string | undefined => shop.orders.find(({ id }) => id === order)?.status;
  const grant = (terms: GrantInput): Promise<unknown> =>
    owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
      id,
      siteId: site.id,
      body: { paths: ['/orders'], ...terms },
    });
  async function call(url: string, tool: string, input: Record<string, unknown>, refusal?: ErrorCode): Promise<Call> {
    const started = performance.now();
    const { text } = await agent.tool(tool, input).catch((error: KeyporterError) => {
      if (error.code !== refusal) throw error;
      return { text: `${error.code}: ${error.message}` };
    });
    return { url, text, ms: Math.round(performance.now() - started) };
  }
  const read = (url: string, refusal?: ErrorCode): Promise<Call> => call(url, 'authenticated_fetch', { url }, refusal);

  await grant({ access: 'ask' });
  const first = await read(orders);
  const second = await read(`${orders}/1002`);
  const refused = await read(`${shop.url}/settings`, 'path_not_granted');

  await agent.tool('browser_open', { url: second.url });
  const steps = [
    { action: 'select', ref: 'Status', text: 'shipped' },
    { action: 'click', ref: 'Save' },
  ];
  const held = await call(second.url, 'browser_act', { steps }, 'approval_needed');
  const whileHeld = statusOf(1002);
  for (const { id } of await owner.call('GET /api/v1/requests', { query: { site: site.id } }))
    await owner.call('POST /api/v1/requests/{id}/answer', { id, body: { answer: 'allow' } });
  await agent.tool('browser_read');
  const saved = await call(second.url, 'save_procedure', { name: 'ship', parameters: { order: 1002 } });

  await grant({ access: 'read', procedures: ['ship'] });
  const repeated = await call(`${orders}/1006`, 'run_procedure', { name: 'ship', arguments: { order: 1006 } });
  const statuses = { held: whileHeld, allowed: statusOf(1002), repeated: statusOf(1006) };
  const audit = (await owner.call('GET /api/v1/audit')).reverse();
  return { first, second, refused, held, saved, repeated, statuses, signIns: shop.counts.signIns, audit };
}
