import { expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../support/console.ts';
import { useGateway } from '../support/fixtures.ts';

const gateway = useGateway();
const open = useConsole(gateway);

test('the console opens on Website access', async () => {
  const page = await open('/');
  await page.getByRole('heading', { name: 'Website access' }).waitFor();
  expect(await page.title()).toBe('Website access · Keyporter');
  await expectAccessible(page, 'shell');
});
