import { expect, test } from 'vitest';
import { expectAccessible } from '../support/console.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { signedInPage, startPortal } from '../support/portal.ts';
import { eventually, finish, press, useEmptyConsole } from './support.ts';

const { gateway, open } = useEmptyConsole();

async function connectPortal(options?: Parameters<typeof startPortal>[0]) {
  const portal = await using(startPortal(options));
  const connected = await gateway.connect({ url: `${portal.url}/home`, name: 'Portal' });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: connected.site.id, body: portal.stateFile() });
  return { ...connected, url: portal.url };
}

test('a grant is given with terms, edited, switched off and removed, and another agent keeps its own', async () => {
  const { url, read } = await connectPortal();
  const agent = await gateway.addAgent();
  const outcome = (path: string) => codeOf(agent.client.tool('authenticated_fetch', { url: url + path }));
  const grants = () => gateway.owner.call('GET /api/v1/grants', { query: { agent: agent.id } });
  const page = await open(`/agents/${agent.id}`);
  await press(page, 'Grant sites');
  await page.getByRole('dialog').getByLabel('Portal').check();
  await page.getByLabel('Read and act').check();
  await page.getByLabel('Paths').fill('/orders, /a,b\n/c');
  await page.getByLabel('Expires').fill('2099-03-04T05:06');
  await expectAccessible(page, 'grant');
  await finish(page, 'Grant');
  const expiresAt = new Date('2099-03-04T05:06').toISOString();
  expect(await grants()).toMatchObject([{ access: 'act', paths: ['/orders', '/a,b', '/c'], expiresAt }]);

  await press(page, /Edit the grant/);
  await page.getByRole('radio').first().check();
  await finish(page, 'Save');
  expect(await grants()).toMatchObject([{ access: 'read', paths: ['/orders', '/a,b', '/c'], expiresAt }]);
  expect([await outcome('/orders'), await outcome('/home')]).toEqual(['not refused', 'path_not_granted']);

  await page.getByRole('switch', { name: /grant of Portal/ }).click();
  await page.getByRole('switch', { name: /grant of Portal/, checked: false }).waitFor();
  expect(await outcome('/orders')).toBe('grant_disabled');
  await press(page, /Remove the grant/);
  await finish(page, 'Remove grant');
  expect(await outcome('/orders')).toBe('grant_missing');
  expect(await read(`${url}/home`)).toContain('Private text');
});

test('Try it shows markup as text, pages through a long answer, and gives the reason for a refusal', async () => {
  const paragraphs = Array.from({ length: 600 }, (_, n) => `<p>Paragraph ${n} of a long report on nothing much.</p>`);
  const html = signedInPage(`<h1>&lt;img src=x onerror=alert(1)&gt;</h1>${paragraphs.join('')}`);
  const { url, agent } = await connectPortal({ pages: { '/home': (_, response) => response.end(html) } });
  const page = await open('/agents');
  await page.getByRole('cell', { name: 'Portal' }).waitFor();
  await expectAccessible(page, 'agents');
  await page.getByRole('link', { name: agent.name }).click();
  await eventually(() => page.getByLabel('URL').inputValue()).toBe(`${url}/home`);
  await press(page, 'Read the page');
  const answer = page.getByLabel('What the agent gets');
  await answer.getByText('onerror').waitFor();
  expect(await answer.locator('img').count()).toBe(0);
  await expectAccessible(page, 'agent');
  await press(page, 'Next part');
  await answer.getByText('Paragraph 599').waitFor();
  await page.getByLabel('URL').fill('elsewhere.example.com');
  await press(page, 'Read the page');
  expect(await page.getByRole('alert').textContent()).toContain('not among the approved domains');
});

test('rotating ends the old token, and the copied settings connect a real MCP client', async () => {
  const { agent } = await connectPortal();
  const page = await open(`/agents/${agent.id}`);
  await press(page, 'Rotate token');
  await press(page, 'Rotate');
  const dialog = page.getByRole('dialog', { name: `Connect ${agent.name}` });
  await press(dialog.getByRole('tabpanel'), 'Copy');
  await dialog.getByText('Copied').waitFor();
  const { url, headers } = JSON.parse(await page.evaluate(() => navigator.clipboard.readText())).mcpServers.keyporter;
  expect(url).toBe(`${gateway.url}/mcp`);
  const mcp = await using(gateway.mcp(headers.Authorization.replace('Bearer ', '')));
  expect(JSON.stringify(await mcp.callTool({ name: 'list_sites', arguments: {} }))).toContain('Portal');
  expect(await codeOf(agent.client.tool('list_sites'))).toBe('unauthenticated');

  await dialog.getByRole('tab', { name: 'Claude Code' }).press('ArrowLeft');
  expect(await dialog.getByRole('tabpanel').textContent()).toContain('curl');
  await finish(page, 'Done');
  await press(page, 'Delete');
  await page.getByRole('dialog').getByText('1 grant: Portal').waitFor();
  await expectAccessible(page, 'delete');
  await finish(page, 'Delete');
  await page.getByText('No agents yet').waitFor();
});
