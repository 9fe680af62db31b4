import { expect, test } from 'vitest';
import { expectAccessible } from '../support/console.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { LOGIN, startPortal } from '../support/portal.ts';
import { finish, press, useEmptyConsole } from './support.ts';

const { gateway, open } = useEmptyConsole();
const showSite = (id: string) => gateway.owner.call('GET /api/v1/sites/{id}', { id });

test('a site is added with all its settings, and edited; a refusal keeps what was typed', async () => {
  const agent = await gateway.addAgent();
  const page = await open('/sites');
  await press(page, 'Add site');
  await page.getByLabel('Address').fill('news.example.com/me');
  await page.getByLabel(agent.name).check();
  await page.getByText('Domains, sign-in and engine').click();
  await page.getByLabel('Approved domains', { exact: true }).fill('co.uk');
  await page.getByLabel('Sign-in URL').fill('https://id.example.net/login');
  await page.getByLabel('Sign-in origins').fill('https://id.example.net');
  await press(page.getByRole('dialog'), 'Add site');
  expect(await page.getByRole('alert').textContent()).toContain('co.uk');
  await expectAccessible(page, 'add-site');
  await page.getByLabel('Approved domains', { exact: true }).fill('example.com, example.org');
  await press(page.getByRole('dialog'), 'Add site');
  await page.getByRole('heading', { name: 'Connect news.example.com' }).waitFor();
  await finish(page, 'Close');
  await page.getByRole('link', { name: 'news.example.com' }).click();
  await press(page, 'Edit');
  await page.getByLabel('Name', { exact: true }).fill('<b>News</b>');
  await page.getByLabel('Engine').selectOption('Basic');
  await page.getByLabel('Share with the workspace').check();
  await finish(page, 'Save');
  await page.getByRole('heading', { name: '<b>News</b>' }).waitFor();
  expect(await showSite('<b>News</b>')).toMatchObject({
    url: 'https://news.example.com/me',
    domains: ['example.com', 'example.org'],
    signInUrl: 'https://id.example.net/login',
    signInOrigins: ['https://id.example.net'],
    engine: 'basic',
    shared: true,
    agents: [{ id: agent.id }],
  });
  const [edit] = await gateway.owner.call('GET /api/v1/audit', { query: { action: 'site.edit' } });
  expect(edit?.detail).toBe('name, engine, shared');
});

test('reset, revoke and delete each ask first', async () => {
  const portal = await using(startPortal());
  const { site } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const page = await open(`/sites/${site.id}`);
  await press(page, 'Delete');
  await finish(page, 'Cancel');
  for (const [verb, state] of [
    ['Reset', { hasSession: false, hasLogin: true }],
    ['Revoke', { status: 'revoked', hasLogin: false }],
  ] as const) {
    await press(page, verb);
    await finish(page, verb);
    expect(await showSite(site.id)).toMatchObject(state);
  }
  await press(page, 'Delete');
  await finish(page, 'Delete');
  await page.getByText('Add your first site').waitFor();
  expect(await codeOf(showSite(site.id))).toBe('not_found');
});

test('only the picked logins of an export are stored, and the list is searched', async () => {
  const lines = Array.from(
    { length: 120 },
    (_, n) => `Site ${n},https://s${n}.example.com/,user${n},secret-password-${n}`,
  );
  const buffer = Buffer.from(
    ['name,url,username,password', ...lines, 'Router,http://router.example.com/,admin,secret-password-x'].join('\n'),
  );
  const page = await open('/sites');
  await press(page, 'Import logins');
  await page.getByLabel('CSV export').setInputFiles({ name: 'export.csv', mimeType: 'text/csv', buffer });
  await press(page, 'List its logins');
  await page.getByLabel('Search', { exact: true }).fill('user11');
  await press(page, 'Pick all');
  await page.getByLabel('Search', { exact: true }).fill('');
  await page.getByLabel('Site 0').check();
  await expectAccessible(page, 'pick-logins');
  expect(await page.content()).not.toContain('secret-password');
  await press(page, 'Add the picked logins');
  await page.getByText('Added 12 sites').waitFor();
  await finish(page, 'Done');
  await page.getByLabel('Search sites').fill('S117 example');
  await page.getByText('1 site', { exact: true }).waitFor();
  expect(await page.getByRole('row').last().textContent()).toContain('user117');
  expect(await gateway.owner.call('GET /api/v1/sites')).toHaveLength(12);
});

test('another member sees a shared site without controls, and an admin widens it only with the login again', async () => {
  await gateway.connect({ url: 'https://private.example.com' });
  const { site } = await gateway.connect({ url: 'https://shared.example.com', shared: true, login: LOGIN });
  const page = await open('/sites', await gateway.addPerson('member'));
  await page.getByRole('link', { name: 'shared.example.com' }).waitFor();
  expect(await page.content()).not.toContain('private.example.com');
  await page.getByRole('link', { name: 'shared.example.com' }).click();
  await page.getByText('Whole site').waitFor();
  expect(await page.getByRole('main').locator('button').count()).toBe(0);

  const admin = await open(`/sites/${site.id}`, await gateway.addPerson('admin'));
  await press(admin, 'Edit');
  await admin.getByLabel('Approved domains', { exact: true }).fill('example.com');
  await press(admin, 'Save');
  await admin.getByLabel('Password', { exact: true }).fill('the admin knows it too');
  await finish(admin, 'Save');
  expect((await showSite(site.id)).domains).toEqual(['example.com']);
});
