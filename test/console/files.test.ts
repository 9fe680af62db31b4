import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../support/console.ts';
import { useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { call, startModel } from '../support/model.ts';
import { press } from './support.ts';

const gateway = useGateway();
const open = useConsole(gateway);

test("a run starts with files, and its page gives them back with the run's own", async () => {
  const site = await using(serve((_, response) => response.end('Shop')));
  const name = `<b>${'A very long name '.repeat(5)}.json`;
  const model = await using(startModel([call('put_file', { name, text: '{"total": 7}' })]));
  const { agent, site: added } = await gateway.connect({ url: site.url });
  const body = {
    name: agent.name,
    instructions: 'Do it.',
    model: await model.connect(gateway.owner),
    connections: [added.id],
  };
  await gateway.owner.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  const page = await open('/runs');
  await page.getByRole('button', { name: 'Start a run' }).first().click();
  await page.getByLabel('Task', { exact: true }).fill('Add up the invoice.');
  await page
    .getByLabel('Files')
    .setInputFiles({ name: 'invoice.csv', mimeType: 'text/csv', buffer: Buffer.from('a,7') });
  await expectAccessible(page, 'start-run');
  await press(page.getByRole('dialog'), /^Start$/);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, `Download ${name}`)]);
  expect(`${await buffer(await download.createReadStream())}`).toBe('{"total": 7}');
  expect(model.prompts[0].task).toContain('file1 "invoice.csv"');
  expect(await page.getByRole('table', { name: 'Files' }).innerText()).toMatch(/invoice\.csv\s+file1\s+3 bytes/);
  await expectAccessible(page, 'run-files');
});
