import { expect, test } from 'vitest';
import { scheduledReader } from '../features/schedules/support.ts';
import { everythingKept } from '../features/transcripts/support.ts';
import { useGateway } from '../support/fixtures.ts';
import { startApp } from './app.ts';

const gateway = useGateway();

test('a scheduled agent reads the Django orders, and its webhook gets them', async () => {
  const { protectedUrl: url, login, marker } = await startApp('django-admin');
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url, login } });
  const { fire, model, delivered } = await scheduledReader(gateway, site, url);

  expect(await fire()).toMatchObject({ status: 'succeeded', delivery: 'delivered' });
  expect(delivered()).toMatchObject([{ data: { runs: [{ outcome: { answer: expect.stringContaining(marker) } }] } }]);
  expect(model.sentText() + JSON.stringify(delivered()) + (await everythingKept(gateway))).not.toContain(
    login.password,
  );
  expect(gateway.storedText()).not.toContain(marker);
});
