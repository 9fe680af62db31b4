// Takes the console's pictures for the README: `npm run build && npx tsx docs/images/make.ts`.
// Every site is the demo shop under another name. The calls are real, and are then spread over a month.
import { register } from 'node:module';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { timestamp } from '../../src/contract/stamps.ts';
import { startShop } from '../../src/main/demo/shop.ts';
import { launchChromium, newConsolePage } from '../../test/support/console-browser.ts';

register('../../build/script-hooks.ts', import.meta.url);
const { startTestGateway } = await import('../../test/support/gateway.ts');

const SITES = [
  { name: 'Demo Shop', host: 'shop.test', agent: 'claude-code', reads: 260 },
  { name: 'Supplier portal', host: 'supplier.test', agent: 'order-digest', reads: 150, shared: true },
  { name: 'Help desk', host: 'help.test', agent: 'cursor', reads: 90, shared: true },
  { name: 'Invoices', host: 'invoices.test', agent: 'order-digest', reads: 50 },
  { name: 'Trade journal', host: 'journal.test', agent: 'cursor', reads: 30 },
];
const MONTH_MS = 29 * 86_400_000;

const shop = await startShop({ rows: 6 });
const { password } = shop.login;
const gateway = await startTestGateway();
const { owner } = gateway;
const browser = await launchChromium();

async function connectAndRead({ name, host, agent: id, reads, shared }: (typeof SITES)[number]): Promise<void> {
  const url = `${shop.url.replace('127.0.0.1', host)}/orders`;
  const site = await owner.call('POST /api/v1/sites', { body: { name, url, shared, login: shop.login } });
  await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id, siteId: site.id, body: { paths: ['/orders'] } });
  for (let count = 1; count <= reads; count++) {
    const page = count % 24 ? `${url}/${1001 + (count % 6)}` : new URL('/settings', url).href;
    await owner
      .call('POST /api/v1/agents/{id}/tools/{tool}', { id, tool: 'authenticated_fetch', body: { url: page } })
      .catch(() => undefined);
  }
}

async function spreadOverMonth(): Promise<void> {
  for (const { id } of (await owner.call('GET /api/v1/audit', { query: { limit: 1000 } })).slice(10)) {
    const at = timestamp(-MONTH_MS * Math.random() ** 1.15);
    await gateway.parts.db.updateTable('audit').set({ at }).where('id', '=', id).execute();
  }
}

async function picture(
  name: string,
  height: number,
  colorScheme: 'light' | 'dark',
  stage: (page: Page) => Promise<void>,
): Promise<void> {
  const options = { colorScheme, viewport: { width: 1280, height } };
  const page = await newConsolePage(browser, gateway.url, gateway.ownerToken.reveal(), options);
  await stage(page);
  // A live view's stream never lets the network go idle.
  await page.waitForTimeout(2000);
  await page.screenshot({ path: join(import.meta.dirname, `${name}.png`) });
}

for (const name of new Set(SITES.map(({ agent }) => agent)))
  await owner.call('POST /api/v1/agents', { body: { name } });
for (const site of SITES) await connectAndRead(site);
await spreadOverMonth();

await picture('activity', 920, 'dark', async (page) => {
  await page.goto('/activity');
  await page.getByRole('list', { name: 'Busiest sites' }).waitFor();
});
await picture('try-it', 920, 'light', async (page) => {
  await page.goto('/agents/claude-code', { waitUntil: 'networkidle' });
  await page.getByRole('button', { name: 'Read the page' }).click();
  await page.getByLabel('What the agent gets').waitFor();
});
await picture('website-access', 660, 'light', async (page) => {
  shop.sessions.clear();
  shop.login.password = 'changed at the site';
  await owner.call('POST /api/v1/sites/{id}/check', { id: 'Trade journal' });
  await page.goto('/sites');
  await page.getByText('has expired').waitFor();
});
const openWays = async (page: Page): Promise<void> => {
  await page.goto('/sites');
  await page.getByRole('button', { name: /^Reconnect/ }).click();
  await page.getByRole('button', { name: /by hand/ }).waitFor();
};
await picture('connect', 720, 'light', openWays);
await picture('live-view', 720, 'dark', async (page) => {
  await openWays(page);
  await page.getByRole('button', { name: /by hand/ }).click();
  await page.getByRole('img', { name: "The page in the gateway's browser" }).waitFor();
});
await picture('held-write', 1020, 'light', async (page) => {
  shop.login.password = password;
  const id = 'claude-code';
  const site = await owner.call('GET /api/v1/sites/{id}', { id: 'Demo Shop' });
  const use = (tool: string, body: object): Promise<unknown> =>
    owner.call('POST /api/v1/agents/{id}/tools/{tool}', { id, tool, body }).catch(() => undefined);
  await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id, siteId: site.id, body: { access: 'ask' } });
  await use('browser_open', { url: `${site.url}/1001` });
  await use('browser_act', {
    steps: [
      { action: 'select', ref: 'Status', text: 'shipped' },
      { action: 'click', ref: 'Save' },
    ],
  });
  const [request] = await owner.call('GET /api/v1/requests');
  await page.setViewportSize({ width: 390, height: 1020 });
  await page.goto(`/requests/${request?.id}`);
  await page.getByRole('img', { name: /^The page on which/ }).waitFor();
});

await browser.close();
await gateway.close();
await shop.close();
