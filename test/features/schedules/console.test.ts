import { expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { useGateway } from '../../support/fixtures.ts';
import { scriptedAgent } from '../runner/support.ts';
import { startReceiver } from './support.ts';

const gateway = useGateway();
const open = useConsole(gateway);

test('a schedule is added, run, edited and paused in the console', async () => {
  await scriptedAgent(gateway, ['Three orders came in, and **one is unpaid**. <img src=x>'], { name: 'digest' });
  const receiver = await startReceiver();
  const page = await open('/schedules');
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  await press('Add a schedule');
  await page.getByLabel('Name').fill('Morning orders');
  await page.getByLabel('Task', { exact: true }).fill("List yesterday's orders.");
  await page.getByLabel('Times').fill('30 25 * * *');
  await page.getByText('cannot be used').waitFor();
  await page.getByLabel('Times').fill('0 8 * * 1-6');
  await page.getByLabel('Sat').uncheck();
  await page.getByLabel('At', { exact: true }).fill('07:30');
  expect(await page.getByLabel('Times').inputValue()).toBe('30 7 * * MON-FRI');
  await page.getByLabel('Time zone').selectOption('Europe/Berlin');
  await page.getByLabel('Webhook').fill(receiver.url);
  await page.getByText('At 07:30').waitFor();
  await expectAccessible(page, 'schedule-add');
  await press('Save');
  const secret = await page.getByText(/^whsec_/).textContent();
  await press('Done');

  await press('Edit');
  await page.getByLabel('Name').fill('Weekday orders');
  await press('Save');
  await press('Run now');
  await page.getByText('Webhook: delivered').waitFor();
  expect(receiver.events(secret)).toMatchObject([{ data: { schedule: { name: 'Weekday orders' } } }]);
  await page.locator('strong', { hasText: 'one is unpaid' }).waitFor();
  await page.getByText('<img src=x>').waitFor();
  await expectAccessible(page, 'schedule');
  await press('Pause');
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  await page.getByRole('link', { name: 'Schedules' }).last().click();
  await page.getByRole('row', { name: /Weekday orders.*Paused.*Succeeded/ }).waitFor();
  await expectAccessible(page, 'schedules');
}, 120_000);
