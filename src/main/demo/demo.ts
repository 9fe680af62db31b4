import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context } from '../../cli/action.ts';
import { describeAudit } from '../../cli/commands/audit.ts';
import { clientFor } from '../../cli/connection.ts';
import type { Client } from '../../client/client.ts';
import type { AuditEntry } from '../../contract/api/audit.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { type Gateway, startGateway } from '../gateway.ts';
import { readSettings } from '../settings.ts';
import { type Shop, startShop } from './shop.ts';

interface Read {
  url: string;
  text: string;
  ms: number;
}

type Report = Record<'first' | 'second' | 'refused', Read> & { signIns: number; audit: AuditEntry[] };

/** Does the main job for real, with a shop and a gateway that exist only for this command. */
export async function demo({ show }: Context): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'keyporter-demo-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true })).once('SIGINT', () => process.exit(130));
  const shop = await startShop();
  // Of the user's settings only the path of Chromium is taken: their home, key and database stay out of it.
  const env = { KEYPORTER_HOME: home, KEYPORTER_BROWSER: process.env.KEYPORTER_BROWSER, KEYPORTER_LOG_LEVEL: 'error' };
  const gateway = await startGateway(readSettings(env, { port: 0, allowPrivate: shop.host }));
  try {
    const report = await readAsAgent(gateway, shop);
    checkNothingLeaked(report, shop);
    show(report, narrate(report));
  } finally {
    await gateway.close();
    await shop.close();
  }
}

async function readAsAgent({ url, ownerToken }: Gateway, shop: Shop): Promise<Report> {
  const owner = clientFor({ url, token: ownerToken.reveal() });
  const orders = `${shop.url}/orders`;
  const site = await owner.call('POST /api/v1/sites', { body: { url: orders, name: 'shop', login: shop.login } });
  const { id, token } = await owner.call('POST /api/v1/agents', { body: { name: 'assistant' } });
  await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id, siteId: site.id, body: { paths: ['/orders'] } });

  const agent = clientFor({ url, token });
  const first = await read(agent, orders);
  const second = await read(agent, `${orders}/1002`);
  const refused = await read(agent, `${shop.url}/settings`, 'path_not_granted');
  const audit = (await owner.call('GET /api/v1/audit')).reverse();
  return { first, second, refused, signIns: shop.counts.signIns, audit };
}

async function read(agent: Client, url: string, expectedRefusal?: string): Promise<Read> {
  const started = performance.now();
  const { text } = await agent.tool('authenticated_fetch', { url }).catch((error: KeyporterError) => {
    if (error.code !== expectedRefusal) throw error;
    return { text: `${error.code}: ${error.message}` };
  });
  return { url, text, ms: Math.round(performance.now() - started) };
}

function checkNothingLeaked(report: Report, { login, sessions }: Shop): void {
  const shown = JSON.stringify(report);
  if ([login.password, ...sessions].some((secret) => shown.includes(secret))) {
    throw new KeyporterError('internal', "A secret of the demo's shop reached the agent. Please report this.");
  }
}

function narrate({ first, second, refused, signIns, audit }: Report): string {
  const quote = (text: string): string => text.replace(/^(?=.)/gm, '    ');
  return [
    'A shop with a login and a throwaway gateway ran on this machine. The gateway held the password,\n' +
      'and the agent "assistant" was granted the pages under /orders.',
    `1. The agent asked for ${first.url}. Chromium signed in, and after ${first.ms} ms the agent saw:`,
    quote(first.text),
    `2. It asked for ${second.url}. That was a plain GET with the stored session, and took ${second.ms} ms:`,
    quote(second.text),
    `3. It asked for ${refused.url}, which its grant does not cover:`,
    quote(refused.text),
    '4. The audit log:',
    quote(describeAudit(audit)),
    `Sign-ins at the shop: ${signIns}. Neither the password nor the session cookie is in anything above.\n` +
      'For your own sites, run `keyporter serve` and then `keyporter site add URL`.',
  ].join('\n\n');
}
