import { expect, test } from 'vitest';
import { timestamp } from '../../src/contract/stamps.ts';
import { expectAccessible } from '../support/console.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { eventually, press, useEmptyConsole } from './support.ts';

const { gateway, open } = useEmptyConsole();
const DAY_MS = 86_400_000;

/** A site that its agent has read some times, and been refused on once. */
async function usedSite(name: string, reads: number, shared = false) {
  const { url } = await using(serve((_, response) => response.end('<h1>News</h1><p>All is well.</p>')));
  const connected = await gateway.connect({ url, name, shared }, { paths: ['/news'] });
  for (let count = 0; count < reads; count++) await connected.read(`${url}/news/${count}`);
  expect(await codeOf(connected.read(`${url}/settings`))).toBe('path_not_granted');
  return connected;
}

test('the log is paged and filtered, says why a call was refused, and is charted per site', async () => {
  await usedSite('Busy', 30);
  const { site } = await usedSite('Quiet', 2);
  const page = await open('/activity');
  const busiest = page.getByRole('list', { name: 'Busiest sites' });
  await busiest.waitFor();
  expect(await busiest.getByRole('listitem').allTextContents()).toEqual(['Busy31', 'Quiet3']);
  await expectAccessible(page, 'activity');

  const times = () => page.getByRole('table').locator('time').count();
  expect(await times()).toBe(25);
  await press(page, 'Older');
  await eventually(times).toBe((await gateway.owner.call('GET /api/v1/audit')).length - 25);
  await page.getByLabel('Outcome').selectOption('Refused or failed');
  await eventually(times).toBe(2);
  await page.getByLabel('Site', { exact: true }).selectOption('Quiet');
  await page.getByLabel('Time').selectOption('Last hour');
  await page.reload();
  await eventually(times).toBe(1);
  expect(page.url()).toContain(site.id);
  expect(await page.getByRole('row').last().textContent()).toMatch(
    /Read a page.*RefusedThe path is outside the grantQuiet/,
  );
  await press(page, 'Clear');
  await eventually(times).toBe(25);
});

test('what failed is not ticked in the guide, and is not shown as allowed', async () => {
  const { url } = await using(serve((_, response) => response.writeHead(500).end()));
  const { site, read, status } = await gateway.connect({ url });
  expect(await codeOf(read(url))).toBe('site_error');
  expect(await gateway.owner.call('POST /api/v1/sites/{id}/check', { id: site.id })).toMatchObject({ signedIn: false });
  expect((await status()).usedAt).toBeNull();
  const page = await open('/sites');
  await page.getByText('Get started').waitFor();
  const ticked = page.getByRole('listitem').filter({ has: page.getByRole('img', { name: 'Done' }) });
  expect(await ticked.getByRole('heading').allTextContents()).toEqual(['Add a site', 'Give it to an agent']);
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('table', { name: 'Audit log' }).waitFor();
  expect((await page.getByRole('row').locator('.badge').allTextContents()).slice(0, 4)).toEqual([
    'Failed',
    'Started',
    'Failed',
    'Allowed',
  ]);
});

test('usage counts tool calls by day, and outlives a site', async () => {
  const { site, agent } = await usedSite('Old', 3);
  const rows = await gateway.owner.call('GET /api/v1/audit', {
    query: { action: 'authenticated_fetch', decision: 'allowed' },
  });
  for (const [index, daysAgo] of [2, 3].entries()) {
    const move = gateway.parts.db.updateTable('audit').set({ at: timestamp(-daysAgo * DAY_MS) });
    await move.where('id', '=', rows[index]?.id ?? 0).execute();
  }
  await gateway.owner.call('DELETE /api/v1/sites/{id}', { id: site.id });
  await usedSite('Other', 5);
  const series = { allowed: [1, 0, 1], refused: [0, 0, 1] };
  expect(await gateway.owner.call('GET /api/v1/usage', { query: { days: 3, agent: agent.id } })).toEqual({
    days: [2, 1, 0].map((daysAgo) => timestamp(-daysAgo * DAY_MS).slice(0, 10)),
    total: series,
    sites: [{ site: { id: site.id, name: 'Old' }, ...series }],
  });
});

test.each([
  [503, 'site_error'],
  [401, 'login_required'],
])('usage counts a call that its site answers with %d once', async (status, code) => {
  const down = await using(serve((_, response) => response.writeHead(status).end()));
  const { site, read } = await gateway.connect({ url: down.url, engine: 'basic' });
  expect(await codeOf(read(down.url))).toBe(code);
  const { total } = await gateway.owner.call('GET /api/v1/usage', { query: { days: 1, site: site.id } });
  expect(total).toEqual({ allowed: [0], refused: [1] });
});

test('usage shows nobody more than their audit log does', async () => {
  const { site } = await usedSite('Private', 4);
  await usedSite('Shared', 1, true);
  const seenBy = async (role: 'admin' | 'member' | 'outsider', only?: string) => {
    const { client } = await gateway.addPerson(role);
    const { total, sites } = await client.call('GET /api/v1/usage', { query: { days: 1, site: only } });
    return [total.allowed[0], ...sites.map(({ site }) => site.name)];
  };
  expect(await seenBy('admin')).toEqual([1, 'Shared']);
  expect(await seenBy('admin', site.id)).toEqual([0]);
  expect(await seenBy('member')).toEqual([0]);
  expect(await seenBy('outsider')).toEqual([0]);
});
