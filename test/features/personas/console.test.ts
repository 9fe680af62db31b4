import { expect, test } from 'vitest';
import { finish, press, useEmptyConsole } from '../../console/support.ts';
import { expectAccessible } from '../../support/console.ts';
import { post } from '../mail/post.ts';

const { gateway, open } = useEmptyConsole();

test('a persona is added, edited and deleted', async () => {
  const page = await open('/personas');
  await press(page, 'Add persona');
  await page.getByLabel('Name', { exact: true }).fill('Hurried shopper');
  await page.getByLabel('Goal').fill('Open an account, and find the order history.');
  await page.getByLabel('Details').fill('company');
  await press(page.getByRole('dialog'), 'Add');
  await page.getByText('as name: value').waitFor();
  await page.getByLabel('Details').fill('website: https://example.test');
  await page.getByLabel('Persistent').check();
  await expectAccessible(page, 'persona-add');
  await finish(page, 'Add');
  await page.getByRole('link', { name: 'Hurried shopper' }).waitFor();
  await expectAccessible(page, 'personas');

  await page.getByRole('link', { name: 'Hurried shopper' }).click();
  await page.getByText('https://example.test').waitFor();
  await expectAccessible(page, 'persona');
  await press(page, 'Edit');
  await page.getByRole('dialog').getByLabel('Details').fill('city: Sampleton');
  await finish(page, 'Save');
  const [persona] = await gateway.owner.call('GET /api/v1/personas');
  expect([persona?.persistent, persona?.details]).toEqual([true, { city: 'Sampleton' }]);

  await press(page, /^Delete/);
  await finish(page, /^Delete/);
  await page.getByText('No personas yet').waitFor();
});

test('a site gets an address, whose mail is shown as text', async () => {
  const { id } = await gateway.owner.call('POST /api/v1/sites', { body: { url: 'https://shop.example.com' } });
  const state = () => gateway.owner.call('GET /api/v1/sites/{id}/address', { id });
  const page = await open(`/sites/${id}`);
  await press(page, 'Make an address');
  await press(page, 'Sign in without a password');
  await finish(page, 'Store login');
  const { address, passwordless } = await state();
  expect(passwordless).toBe(true);
  await expectAccessible(page, 'site-address');

  await post(gateway, {
    to: address as string,
    subject: '<b>Confirm</b>',
    text: 'Open https://shop.example.com/confirm/1',
  });
  await press(page, 'Read mail');
  await page.getByRole('heading', { name: '<b>Confirm</b>' }).waitFor();
  await page.getByRole('link', { name: 'https://shop.example.com/confirm/1' }).waitFor();
  await expectAccessible(page, 'site-mail');
  await finish(page, 'Close');
  await press(page, 'Delete address');
  await finish(page, 'Delete');
  expect((await state()).address).toBeNull();
});
