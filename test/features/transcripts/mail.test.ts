import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { Mail } from '../../../src/contract/api/mail.ts';
import { keysIn } from '../../../src/tools/runs/mail-keys.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { post } from '../mail/post.ts';
import { grant, scriptedAgent } from '../runner/support.ts';
import { everythingKept, stepsOf } from './support.ts';

const gateway = useGateway();
const KEY = 'c7k2xw-9f41be07a3d5c86e21f0';

test('a code and the key of a link reach a slow model, and nothing that is stored', async () => {
  const { url, seen } = await using(serve(({ url }, response) => response.end(`Welcome, by ${url}`)));
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url, engine: 'basic' } });
  const { agent, model, run } = await scriptedAgent(
    gateway,
    [
      call('get_email_address'),
      async ({ last: to }) => {
        const text = `Your code is 482 917.\nYour PIN is 7305.\nOrder 10048213.\nConfirm: ${url}/confirm/${KEY}/`;
        await post(gateway, { to, subject: '482917 is your code', text });
        return call('check_email');
      },
      async () => {
        await sleep(1000);
        return { text: 'The code is 482917.', ...call('click_link_in_email', { link: 1 }) };
      },
      call('authenticated_fetch', { url: `${url}/confirm/${KEY}/` }),
      'Confirmed with 482917, for order 10048213.',
    ],
    { connections: [site.id] },
  );
  await grant(gateway.owner, agent, site, 'act');
  const steps = JSON.stringify(await stepsOf(gateway.owner, await run()));

  for (const told of ['482 917', '7305', KEY]) expect(model.prompts[2].last).toContain(told);
  expect(seen.map((request) => request.url)).toContain(`/confirm/${KEY}/`);
  expect(steps).toContain('Your code is [redacted].\\nYour PIN is [redacted].\\nOrder 10048213.');
  expect(steps).toContain('Confirmed with [redacted], for order 10048213.');
  expect(await everythingKept(gateway)).not.toMatch(new RegExp(`482 ?917|${KEY}`));
});

test.each([
  ['Koodisi:\n482917', [], ['482917']],
  ['Your code is K7P-2QX', [], ['K7P-2QX', 'K7P2QX']],
  ['Invoice 20270114 is due.', ['https://a.example/invoices/20270114', 'https://a.example/spring-sale-2027'], []],
  ['Welcome', ['https://a.example/activate/58210473', `https://a.example/u#${KEY}`], ['58210473', KEY]],
])('the keys of %j', (text, urls, keys) => {
  const links = urls.map((url) => ({ label: '', url }));
  const mail: Mail = { from: '', subject: '', text, links, attachments: [], receivedAt: '' };
  expect(keysIn(mail)).toEqual(keys);
});
