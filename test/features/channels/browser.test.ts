import { expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { grant, scriptedAgent, signedInSite } from '../runner/support.ts';
import { echo, startSlack } from './services.ts';

const gateway = useGateway();
const open = useConsole(gateway);
let count = 0;

/** A shop with a strict policy and overbearing styles. Its origin by number is listed, and the one by name is not. */
async function shopWithWidget(script) {
  const { agent } = await scriptedAgent(gateway, script);
  const shop = await using(
    serve(({ url }, response) => {
      response.setHeader('content-security-policy', `default-src 'self' ${gateway.url}`);
      if (url === '/shop.css')
        return response
          .setHeader('content-type', 'text/css')
          .end('html{font:40px serif;letter-spacing:4px}button,p{color:red}');
      return response.end(
        `<!doctype html><html lang="en"><title>Shop</title><meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/shop.css">${channel.install}<main><h1>Shop</h1></main>`,
      );
    }),
  );
  const channel = await gateway.owner.call('POST /api/v1/channels', {
    body: {
      kind: 'widget',
      name: `Shop help ${++count}`,
      agent: agent.id,
      origins: [shop.url],
      greeting: 'Hello! Ask me about an order.',
    },
  });
  return shop;
}

async function say(page, text: string) {
  await page.getByRole('textbox', { name: 'Your message' }).fill(text);
  await page.keyboard.press('Enter');
}

test('the widget streams a reply, and keeps its conversation over a reload', async () => {
  let finish: (text: string) => void;
  const last = new Promise((resolve) => {
    finish = resolve;
  });
  const shop = await shopWithWidget([{ text: 'Let me look.', ...call('list_sites') }, () => last]);
  const page = await open(shop.url, { token: null });
  await page.getByRole('button', { name: /Open chat/ }).click();
  await say(page, 'Where are my orders?');
  await page.getByText('Let me look.').waitFor();

  await page.reload();
  await page.getByRole('button', { name: /Open chat/ }).click();
  await page.getByText('Where are my orders?').waitFor();
  finish(
    'You have **two** orders:\n\n| Order | Status |\n|-|-|\n| 1041 | Shipped |\n| 1042 | Being packed |\n\n- [Track 1041](https://post.example/1041)\n- Returns are free',
  );
  await page.getByRole('log').getByRole('cell', { name: 'Shipped' }).waitFor();
  expect(await page.getByText('Where are my orders?').count()).toBe(1);
  await expectAccessible(page, 'widget');

  await page.getByRole('button', { name: 'New conversation' }).click();
  expect(await page.getByRole('log').textContent()).toBe('Assistant: Hello! Ask me about an order.');
  await page.keyboard.press('Escape');
  await page.locator('button.chat:focus').waitFor();
});

test("a visitor's and a model's words stay text, and load nothing", async () => {
  const hostile =
    '<img src="/a" onerror="alert(1)"> ![chart](/b) [run](javascript:alert(1)) [bank.example](https://evil.test/c) end';
  const shop = await shopWithWidget([`Here: ${hostile}`]);
  const page = await open(shop.url, { token: null });
  await page.getByRole('button', { name: /Open chat/ }).click();
  await say(page, hostile);
  await page
    .getByRole('log')
    .getByText('Here: <img src="/a" onerror="alert(1)"> chart run bank.example (evil.test) end')
    .waitFor();
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.getByRole('link').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    'https://evil.test/c',
  ]);
  expect(shop.seen.filter(({ url }) => /^\/[ab]$/.test(url))).toEqual([]);
});

test('a message whose answer was lost counts once, and a conversation that is gone starts anew', async () => {
  const shop = await shopWithWidget(echo);
  const page = await open(shop.url, { token: null });
  await page.getByRole('button', { name: /Open chat/ }).click();
  await page.route('**/messages', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await say(page, 'one');
  await page.getByRole('alert').getByText('cannot be reached').waitFor();
  await expectAccessible(page, 'widget-cut');
  await page.getByRole('button', { name: 'Try again' }).click();
  await page.getByRole('log').getByText('Heard one').waitFor();
  expect(await page.getByRole('log').getByText('You:').count()).toBe(1);
  const [{ id }] = await gateway.owner.call('GET /api/v1/conversations', { query: { visitors: 'true' } });
  await gateway.owner.call('DELETE /api/v1/conversations/{id}', { id });
  await say(page, 'two');
  await page.getByRole('alert').getByText('no longer kept').waitFor();
  await page.getByRole('button', { name: 'Start a new one' }).click();
  await page.keyboard.press('Enter');
  await page.getByRole('log').getByText('Heard two').waitFor();
});

test('a page of an unlisted origin shows no widget, and its console says why', async () => {
  const shop = await shopWithWidget(echo);
  const page = await (await open('about:blank', { token: null })).context().newPage();
  const [error] = await Promise.all([page.waitForEvent('pageerror'), page.goto(`http://localhost:${shop.port}`)]);
  expect(error.message).toContain('origin is not listed');
  expect(await page.locator('keyporter-widget').count()).toBe(0);
});

test('the console adds a channel, and warns before it and on the site and the agent', async () => {
  const { site } = await signedInSite(gateway);
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared: true, name: 'Orders portal' } });
  const { agent } = await scriptedAgent(gateway, echo, { connections: [site.id] });
  await grant(gateway.owner, agent, site, 'act');
  const page = await open('/channels');
  await page.getByRole('button', { name: 'Add channel' }).click();
  await page.getByLabel('Built-in agent').selectOption(agent.id);
  await page.getByText('sees on Orders portal, and can type').waitFor();
  await page.getByLabel('Name').fill('Support');
  await page.getByLabel('Origins').fill('www.example.com/help');
  await expectAccessible(page, 'channel-add');
  await page.getByRole('dialog').getByRole('button', { name: 'Add channel' }).click();
  await page.getByText('/widget.js').waitFor();
  await expectAccessible(page, 'channel');
  await page.getByRole('main').getByRole('link', { name: 'Channels' }).click();
  await page.getByText('1 connection').waitFor();
  await expectAccessible(page, 'channels');
  for (const path of [`/sites/${site.id}`, `/agents/${agent.id}`]) {
    await page.goto(path);
    await page.getByText('opens the widget "Support" can read everything').waitFor();
  }
});

test('a member links and unlinks an identity on the account page', async () => {
  const slack = await startSlack(gateway, (await scriptedAgent(gateway, echo)).agent);
  const page = await open('/account', await gateway.addPerson('member'));
  await page.getByRole('button', { name: 'Link', exact: true }).click();
  const reply = await slack.ask(await page.getByText(/^kplink-/).innerText());
  await page.getByLabel('The code that it answers').fill(reply.split('`')[1]);
  await expectAccessible(page, 'link');
  await page.getByRole('button', { name: 'Finish linking' }).click();
  await page.getByRole('cell', { name: 'U1' }).waitFor();
  await page.getByRole('button', { name: 'Unlink' }).click();
  await page.getByText('Not linked').waitFor();
});
