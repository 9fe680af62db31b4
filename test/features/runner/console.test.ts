import { expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { call, MODEL_KEY, startModel } from '../../support/model.ts';
import { scriptedAgent, signedInSite, silence } from './support.ts';

const gateway = useGateway();
const open = useConsole(gateway);

test('an admin connects a model, defines an agent and runs it', async () => {
  const model = await using(startModel(['Nothing new today.']));
  const { site } = await signedInSite(gateway);
  const page = await open('/models');
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const fill = (label: string, text: string) => page.getByRole('dialog').getByLabel(label, { exact: true }).fill(text);

  await press('Add provider');
  await fill('Name', 'local');
  await fill('Model', 'small');
  await fill('Base URL', model.url);
  await fill('API key', MODEL_KEY);
  await press('Save');
  await press('Check');
  await page.getByText('local answers, calls a tool').waitFor();
  await press('Connect server');
  await fill('Name', 'notes');
  await fill('URL', 'notes.test/mcp');
  await fill('Headers', 'Authorization: Bearer abc');
  await press('Save');
  await page.getByRole('cell', { name: 'Authorization' }).waitFor();
  await expectAccessible(page, 'models');

  await page.getByRole('link', { name: 'Runs' }).click();
  await press('Define an agent');
  await fill('Name', 'digest');
  await fill('Instructions', 'Read the news.\nBe brief.');
  await page.getByLabel(site.name).check();
  await expectAccessible(page, 'definition-form');
  await press('Save');
  await page.getByText('without a grant in force').waitFor();
  await expectAccessible(page, 'definition');

  await press('Run');
  await fill('Task', 'What is new?');
  await press('Start');
  await page.waitForURL(/\/runs\/run_/);
  await expect.poll(() => model.prompts.at(-1)?.task, { timeout: 20_000 }).toBe('What is new?');
});

test('personas are sent to a target, and a run is cancelled from the list', async () => {
  const { model, provider, start } = await scriptedAgent(gateway, ({ system }) =>
    system.includes('Buy tea') ? call('report_outcome', { goal: 'partly', summary: 'No basket.' }) : silence(),
  );
  await start('Wait for ever.');
  for (const name of ['hasty', 'careful'])
    await gateway.owner.call('POST /api/v1/personas', { body: { name, goal: 'Buy tea.' } });
  const page = await open('/runs');
  await page.getByRole('button', { name: 'Start a run' }).click();
  await page.getByRole('tab', { name: 'Personas' }).click();
  await page.getByLabel('Target URL').fill('staging.test');
  for (const name of [/^hasty/, /^careful/]) await page.getByLabel(name).check();
  await page.getByLabel('Model').fill(provider);
  await expectAccessible(page, 'start-run');
  await page.getByRole('button', { name: 'Start', exact: true }).click();
  await page.getByText('Partly reached').nth(1).waitFor();
  await expectAccessible(page, 'runs');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByText('Cancelled').waitFor();
  expect(model.prompts).toHaveLength(3);
});

test('a wait for the model shows in the chat and on the run', async () => {
  const { agent, start } = await scriptedAgent(gateway, () => ({ status: 429, headers: { 'retry-after': '600' } }));
  const told = /limiting the rate of requests. Asking again after 600 s/;
  const page = await open(`/chat?agent=${agent.id}`);
  await page.getByRole('textbox', { name: 'Message' }).fill('Hello');
  await page.keyboard.press('Enter');
  await page.getByText(told).waitFor();
  await page.goto(new URL(`/runs/${(await start()).id}`, page.url()).href);
  await page.getByText('Waiting for model').waitFor();
  await page.getByText(told).first().waitFor();
});
