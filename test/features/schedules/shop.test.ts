import { expect, test } from 'vitest';
import { startShop } from '../../../src/main/demo/shop.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { MODEL_KEY } from '../../support/model.ts';
import { signedInSite } from '../runner/support.ts';
import { everythingKept } from '../transcripts/support.ts';
import { scheduledReader } from './support.ts';

const gateway = useGateway();

test('a scheduled agent signs in to the shop and reports its orders, and no secret gets anywhere', async () => {
  const shop = await using(startShop());
  const url = `${shop.url}/orders`;
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url, login: shop.login } });
  const { fire, model, schedule, delivered } = await scheduledReader(gateway, site, url);
  expect(await fire()).toMatchObject({ status: 'succeeded', delivery: 'delivered' });

  // The site now echoes its secrets, and has ended the session.
  const secrets = [shop.login.password, ...shop.sessions];
  Object.assign(shop.orders[0] ?? {}, { customer: `Echo ${secrets.join(' ')} ${btoa(shop.login.password)}` });
  shop.sessions.clear();
  await fire();

  const answers = delivered().map(({ data }) => data.runs[0].outcome.answer);
  expect(answers).toEqual([expect.stringContaining('1001'), expect.stringContaining('Echo')]);
  const kept = await everythingKept(gateway);
  expect(kept).toContain('"tool":"authenticated_fetch"');
  const everything = [model.sentText(), JSON.stringify(delivered()), kept].join('\n');
  for (const secret of [...secrets, ...shop.sessions, MODEL_KEY, schedule.webhookSecret ?? ''])
    for (const form of [secret, btoa(secret), Buffer.from(secret).toString('hex')])
      expect(everything).not.toContain(form);
});

test('an expired site fails the run with the way to reconnect, and the model never sees the login page', async () => {
  const { portal, site } = await signedInSite(gateway);
  const { fire, model, delivered } = await scheduledReader(gateway, site, `${portal.url}/home`);
  portal.sessions.clear();
  const expired = {
    status: 'failed',
    problem: { code: 'site_expired', detail: expect.stringContaining('keyporter site') },
  };
  expect(await fire()).toMatchObject(expired);
  expect(await fire()).toMatchObject(expired);
  expect(delivered()).toMatchObject(
    Array(2).fill({ type: 'schedule.failed', data: { ...expired, runs: [{ outcome: { answer: null } }] } }),
  );
  expect(model.prompts.map(({ results }) => results)).toEqual([[]]);
});
