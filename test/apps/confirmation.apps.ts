import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { answer, refusalOf } from '../features/live-view/support.ts';
import { useGateway } from '../support/fixtures.ts';
import { startApp } from './app.ts';

const gateway = useGateway();
/** The application asks again five seconds after it was last given the password. */
const untilItAsks = () => sleep(5500);

test('django-allauth gets the password again with a yes, and then makes a pending refund once', async () => {
  const { url, protectedUrl, login, marker } = await startApp('django-allauth-sudo');
  const { read, tool } = await gateway.connect({ url: protectedUrl, login }, { access: 'act' });
  const refunds = async (call: Promise<{ text: string }>) => Number(/Refunds: (\d+)/.exec((await call).text)?.[1]);
  const before = await refunds(tool('browser_open', { url: protectedUrl }));

  await untilItAsks();
  await answer(gateway.owner, (await refusalOf(read(`${url}/billing/`))).id);
  expect(await read(`${url}/billing/`)).toContain(marker);

  await untilItAsks();
  await answer(
    gateway.owner,
    (await refusalOf(tool('browser_act', { steps: [{ action: 'click', ref: 'Refund' }] }))).id,
  );
  expect(await refunds(tool('browser_read', {}))).toBe(before + 1);
});
