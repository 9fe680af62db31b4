import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { PHONE } from '../../support/console-browser.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { LOGIN } from '../../support/portal.ts';
import { CODE, startGuardedSite } from '../live-view/site.ts';
import { define, scriptedAgent } from '../runner/support.ts';

const gateway = useGateway();
const open = useConsole(gateway);

async function write(page: Page, text: string) {
  await page.getByRole('textbox', { name: 'Message' }).fill(text);
  await page.keyboard.press('Enter');
}

test('the card, the login form and the code form take one message to a private page', async () => {
  const site = await using(startGuardedSite('code'));
  const { agent, model } = await scriptedAgent(gateway, [
    call('authenticated_fetch', { url: `${site.url}/orders` }),
    'As you wish.',
    { text: 'Let me look.', ...call('authenticated_fetch', { url: `${site.url}/orders` }) },
    ({ last }) => `## Orders\n\n| Page | Found |\n|-|-|\n| Orders | ${/Private text/.exec(last)} |\n\n- One\n- Two`,
  ]);
  const page = await open(`/chat?agent=${agent.id}`);
  await page.getByRole('button', { name: 'Website access' }).click();
  await page.getByRole('button', { name: 'Turn on for this agent' }).click();
  await page.getByRole('radio', { name: 'Ask first' }).check();
  await page.getByText('Mode saved').waitFor();
  await expectAccessible(page, 'chat-access');
  await page.keyboard.press('Escape');
  await write(page, `Check my orders on ${site.url}`);
  await page.getByRole('button', { name: 'Decline' }).click();
  await page.getByText('As you wish.').waitFor();
  await page.getByRole('button', { name: 'Take it back' }).click();
  await page.getByRole('button', { name: 'Allow reading' }).click();
  await page.getByLabel('Username or e-mail').fill(LOGIN.username);
  await page.getByLabel('Password', { exact: true }).fill(LOGIN.password);
  await expectAccessible(page, 'chat-login');
  await page.getByRole('button', { name: 'Save the login' }).click();
  await page.getByRole('textbox', { name: 'One-time code' }).fill(CODE);
  await page.getByRole('button', { name: 'Send the code' }).click();
  await page.getByRole('cell', { name: 'Private text' }).waitFor();
  await expectAccessible(page, 'chat-answer');
  expect(site.counts).toEqual({ passwords: 1, codes: 1 });
  expect(model.sentText()).not.toMatch(new RegExp(`s3cret|${CODE}`));

  await page.getByRole('link', { name: "Open the site's page" }).first().click();
  await page.getByRole('link', { name: 'Open the conversation' }).click();
  await page.getByRole('cell', { name: 'Private text' }).waitFor();
});

test('a reply streams, loads nothing by itself, and can be stopped', async () => {
  const collector = await using(serve((_request, response) => response.end()));
  const content = `![chart](${collector.url}/a) <img src="${collector.url}/b"> [bank](${collector.url}/c) [run](javascript:alert(1)) So far `;
  const endless = await using(
    serve((_request, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`);
    }),
  );
  const body = { kind: 'openai', url: endless.url, apiKey: 'sk-endless-0123456789', model: 'endless' } as const;
  await gateway.owner.call('PUT /api/v1/model-providers/{name}', { name: 'endless', body });
  const { agent } = await define(gateway.owner, { model: 'endless' });
  const page = await open(`/chat?agent=${agent.id}`);
  await write(page, 'Go on for ever');
  const log = page.getByRole('log');
  await log.getByText('So far').waitFor();
  await page.getByRole('button', { name: 'Stop' }).click();
  await log.getByText('Stopped.').waitFor();
  expect(await log.innerText()).toContain(`bank (${collector.host})`);
  expect([await log.locator('img').count(), await log.getByRole('link').count(), collector.seen]).toEqual([0, 1, []]);
  await page.getByRole('button', { name: 'Delete conversation' }).click();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('What should').waitFor();
});

test('on a phone a long answer is shown from its start, and a message whose answer was lost counts once', async () => {
  const { agent, model } = await scriptedAgent(gateway, [`First line.${'\n\nMore.'.repeat(40)}`]);
  const page = await open(`/chat?agent=${agent.id}`);
  await page.setViewportSize(PHONE);
  await page.route('**/messages', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await write(page, 'Tell me all');
  await page.getByRole('alert').waitFor();
  await page.getByRole('button', { name: 'Send' }).click();
  const top = async () => (await page.getByText('First line.').boundingBox()).y;
  await expect.poll(top).toBeLessThan(200);
  expect(await top()).toBeGreaterThan(50);
  expect([await page.getByRole('log').getByText('Tell me all').count(), model.prompts.length]).toEqual([1, 1]);
});

test("the owner's switch decides how a new agent starts", async () => {
  const page = await open('/installation');
  await page.getByRole('switch', { name: 'Websites from conversations for Default' }).click();
  await page.getByRole('switch', { name: 'for Default', checked: true }).waitFor();
  await expectAccessible(page, 'chat-switches');
  await page.goto(`/agents/${(await scriptedAgent(gateway, [])).agent.id}`);
  await page.getByRole('radio', { name: 'Automatic', checked: true }).waitFor();
  await expectAccessible(page, 'chat-agent');
});
