// The console in real Chromium, with a small installation and a large one side by side.
import { register } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { timestamp } from '../src/contract/stamps.ts';
import { launchChromium, newConsolePage } from '../test/support/console-browser.ts';
import type { TestGateway } from '../test/support/gateway.ts';
import { inTurns, printTable, timed } from './measure.ts';

register('../build/script-hooks.ts', import.meta.url);
const { startTestGateway } = await import('../test/support/gateway.ts');

const ROWS_PER_SITE = 100;
const MONTH_MS = 30 * 86_400_000;
const ROUNDS = 7;

const shown = (page: Page, selector: string): Promise<unknown> =>
  page.waitForFunction((wanted) => document.querySelector(wanted), selector);
const load = (page: Page, path: string, selector: string): Promise<number> =>
  timed(() => page.goto(path, { waitUntil: 'commit' }).then(() => shown(page, selector)));

/** In this order: each step starts where the one before it ended. */
const STEPS: Record<string, (page: Page) => Promise<number>> = {
  'Load Website access': (page) => load(page, '/sites', 'tbody tr'),
  async 'Search the sites'(page) {
    await page.fill('[type=search]', '');
    return timed(() => page.keyboard.insertText('shop7.').then(() => shown(page, 'tbody tr:only-child')));
  },
  'Load an agent that has every site': (page) => load(page, '/agents/reader', '[role=switch]'),
  'Load Activity, with its chart': (page) => load(page, '/activity', 'main:has(.bars):has(tbody)'),
  'Load the refusals of one site': (page) => load(page, '/activity?site=shop7.example.com&decision=refused', 'tbody'),
};

export async function run(): Promise<void> {
  const gateways = [await filledGateway(10), await filledGateway(1000)];
  const browser = await launchChromium();
  const pages = await Promise.all(gateways.map((gateway) => ownerPage(browser, gateway)));
  const rows = [];
  for (const [name, step] of Object.entries(STEPS)) {
    rows.push([
      name,
      ...(await inTurns(
        pages.map((page) => () => step(page)),
        ROUNDS,
        1,
      )),
    ]);
  }
  const usage = gateways.map(
    ({ owner }) =>
      () =>
        timed(() => owner.call('GET /api/v1/usage')),
  );
  rows.push(['`GET /api/v1/usage` alone', ...(await inTurns(usage, ROUNDS))]);
  printTable(['Median, ms', '10 sites, 1,000 calls', '1,000 sites, 100,000 calls'], rows);
  await browser.close();
  for (const gateway of gateways) await gateway.close();
}

function ownerPage(browser: Browser, { url, ownerToken }: TestGateway): Promise<Page> {
  return newConsolePage(browser, url, ownerToken.reveal());
}

/** Every call lies in the chart's 30 days, which is the most work for it. */
async function filledGateway(siteCount: number): Promise<TestGateway> {
  const gateway = await startTestGateway();
  const { owner, parts } = gateway;
  const { member, workspace } = await owner.call('GET /api/v1/me');
  const agent = await owner.call('POST /api/v1/agents', { body: { name: 'reader' } });
  const sites = [];
  for (let n = 0; n < siteCount; n++) {
    sites.push(
      await owner.call('POST /api/v1/sites', { body: { url: `https://shop${n}.example.com`, agents: [agent.id] } }),
    );
  }
  for (let round = 0; round < ROWS_PER_SITE; round++) {
    const refused = round % 20 === 0;
    const calls = sites.map((site) => ({
      at: timestamp((round / ROWS_PER_SITE - 1) * MONTH_MS * 0.95),
      workspaceId: workspace.id,
      action: 'authenticated_fetch',
      decision: refused ? ('refused' as const) : ('allowed' as const),
      reason: refused ? 'path_not_granted' : null,
      detail: `${site.url}orders/${round}`,
      memberId: member.id,
      privateTo: member.id,
      agentId: agent.id,
      agentName: agent.name,
      siteId: site.id,
      siteName: site.name,
    }));
    await parts.db.insertInto('audit').values(calls).execute();
  }
  return gateway;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
