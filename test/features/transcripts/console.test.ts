import { expect, test } from 'vitest';
import { startShop } from '../../../src/main/demo/shop.ts';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { call, type Move } from '../../support/model.ts';
import { post } from '../mail/post.ts';
import { grant, scriptedAgent, silence } from '../runner/support.ts';

const gateway = useGateway();
const open = useConsole(gateway);

test('a run is watched live, cancelled, and replayed with its pictures and mail', async () => {
  const shop = await using(startShop());
  const url = `${shop.url}/orders`;
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url, login: shop.login } });
  const script: Move[] = [
    { text: 'I will open the orders.', ...call('browser_open', { url }) },
    call('get_email_address'),
    async ({ last }) => {
      const to = /[\w.-]+@[\w.-]*\w/.exec(last)?.[0] ?? '';
      await post(gateway, { to, subject: 'Your export', text: `<img src=x> Sent to ${to}` });
      return call('check_email');
    },
    silence,
  ];
  const { agent, start } = await scriptedAgent(gateway, script, { name: 'back-office', connections: [site.id] });
  await grant(gateway.owner, agent, site);
  const page = await open(`/runs/${(await start('Check the orders.')).id}`);
  page.setDefaultTimeout(60_000);
  const step = page.getByRole('region', { name: 'Current step' });
  await step.getByRole('heading', { name: 'check_email' }).waitFor();
  await page.getByRole('button', { name: 'Cancel run' }).click();
  await step.getByText('The run was cancelled').waitFor();

  await page.getByRole('button', { name: /^Mail/ }).click();
  await step.getByText('Sent to ***@***.com').waitFor();
  expect(await step.locator('img').count()).toBe(0);
  await page.getByRole('button', { name: /^Model/ }).click();
  await page.getByRole('button', { name: 'Next step' }).click();
  expect(
    await step.getByRole('img').evaluate((image: HTMLImageElement) => image.decode().then(() => image.naturalWidth)),
  ).toBeGreaterThan(500);
  await expectAccessible(page, 'run');
  await page.getByRole('button', { name: 'Play' }).click();
  await step.getByRole('heading', { name: 'get_email_address' }).waitFor();
}, 120_000);
