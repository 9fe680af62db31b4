import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startShop } from '../../src/main/demo/shop.ts';
import { expectAccessible } from '../support/console.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { LOGIN, sessionOf, signedInPage, startPortal } from '../support/portal.ts';
import { finish, press, useEmptyConsole } from './support.ts';

const { gateway, open } = useEmptyConsole();
const showSite = (id: string) => gateway.owner.call('GET /api/v1/sites/{id}', { id });

async function enterLogin(page: Page, { username, password }: typeof LOGIN) {
  await press(page, /Store a login/);
  await page.getByLabel('Username or e-mail').fill(username);
  await page.getByLabel('Password', { exact: true }).fill(password);
}

test('the guide takes a newcomer from nothing to a page that an agent reads', async () => {
  const shop = await using(startShop());
  const page = await open('/');
  await page.getByText('Get started').waitFor();
  await expectAccessible(page, 'guide');
  await press(page, 'Add your first site');
  await page.getByLabel('Address').fill(`${shop.url}/orders`);
  await page.getByLabel('Name', { exact: true }).fill('Shop');
  await press(page.getByRole('dialog'), 'Add site');
  await page.getByRole('heading', { name: 'Connect Shop' }).waitFor();
  await expectAccessible(page, 'connect');
  await enterLogin(page, shop.login);
  await finish(page, 'Save and sign in');
  await press(page, 'Add an agent');
  await page.getByLabel('Name').fill('assistant');
  await press(page, 'Add agent');
  const token = await page.getByRole('figure', { name: 'Token' }).locator('pre').innerText();
  await expectAccessible(page, 'token');
  await finish(page, 'Done');
  await press(page, 'Read the page');
  const shown = await page.getByLabel('What the agent gets').textContent();
  expect(shown).toContain('1001');
  expect(shown).toBe((await gateway.clientFor(token).tool('authenticated_fetch', { url: `${shop.url}/orders` })).text);
  await expectAccessible(page, 'guide-done');
  const left = (await page.content()) + (await page.evaluate(() => JSON.stringify([localStorage, sessionStorage])));
  for (const secret of [shop.login.password, token]) expect(left).not.toContain(secret);
});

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

test('an expired site is one click from reconnecting, and keeps its id and grants', async () => {
  const portal = await using(startPortal());
  await gateway.owner.call('POST /api/v1/sites', { body: { url: 'https://a.example.com' } });
  const { site, read } = await gateway.connect({ url: `${portal.url}/home`, name: 'Portal' });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  portal.sessions.clear();
  expect(await codeOf(read(`${portal.url}/home`))).toBe('site_expired');
  const page = await open('/sites');
  await page.getByText('Portal has expired').waitFor();
  expect(await page.getByRole('row').nth(1).textContent()).toMatch(/Portal.*Expired/);
  await expectAccessible(page, 'sites');
  await press(page, 'Reconnect Portal');
  await press(page, /Import a file/);
  await page.getByRole('tab', { name: 'Paste' }).click();
  await page.getByLabel('Exported text').fill('Cookie: sid=0123456789abcdef');
  await press(page, 'Import and try it');
  expect(await page.getByRole('alert').textContent()).toContain('does not accept this session');
  await expectAccessible(page, 'import');
  await page.getByRole('tab', { name: 'File' }).click();
  await page
    .getByLabel('Exported file')
    .setInputFiles({ name: 'state.json', mimeType: 'application/json', buffer: portal.stateFile() });
  await press(page, 'Import and try it');
  await page.getByText('Portal is signed in').waitFor();
  expect(await page.getByRole('dialog').textContent()).toMatch(/Kept1 cookie.*outside the site1 cookie/);
  await finish(page, 'Done');
  await page.getByText('Portal has expired').waitFor({ state: 'detached' });
  expect(await read(`${portal.url}/home`)).toContain('Private text');
});

test('a rejected password shows the reason and the picture, and is tried again only when confirmed', async () => {
  const portal = await using(startPortal());
  portal.state.password = 'another one for now';
  const { site } = await gateway.connect({ url: `${portal.url}/home`, name: 'Portal' });
  const page = await open(`/sites/${site.id}`);
  await press(page, 'Connect');
  await enterLogin(page, LOGIN);
  await page.getByText('One-time codes, Google or Microsoft').click();
  await page.getByLabel('TOTP seed').fill('JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP');
  await press(page, 'Save and sign in');
  await page.getByRole('dialog').getByText('The site rejected the stored login').waitFor();
  await expectAccessible(page, 'store-login');
  await finish(page, 'Close');
  await page.getByText('What happened').click();
  await page.getByText('Incorrect password').waitFor();
  await expect
    .poll(() => page.getByAltText('secrets masked').evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(0);
  await expectAccessible(page, 'site');
  portal.state.password = LOGIN.password;
  await press(page, /The password is right/);
  await page.getByText('Connected', { exact: true }).waitFor();
  expect(portal.state).toMatchObject({ rejections: 1, signIns: 1 });
  expect(await showSite(site.id)).toMatchObject({ hasTotp: true });
});

test('an origin that the sign-in leads to is named, and approved with one click', async () => {
  const provider = await using(
    serve((request, response) =>
      request.method === 'POST'
        ? response.writeHead(303, { location: `${portal.url}/callback` }).end()
        : response.end(
            '<form method="post"><input name="user"><input name="pass" type="password"><button>Sign in</button></form>',
          ),
    ),
  );
  const portal = await using(
    serve((request, response) => {
      if (request.url === '/callback')
        return response.writeHead(303, { location: '/home', 'set-cookie': 'sid=a-session-of-some-length' }).end();
      if (sessionOf(request)) return response.end(signedInPage('<h1>Members</h1><p>Private text</p>'));
      return response.writeHead(302, { location: `${provider.url}/login` }).end();
    }),
  );
  const { site, read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  const page = await open(`/sites/${site.id}`);
  await press(page, 'Check');
  await press(page, `Approve ${provider.url}`);
  await page.getByText('Connected', { exact: true }).waitFor();
  expect((await showSite(site.id)).signInOrigins).toEqual([provider.url]);
  expect(await read(`${portal.url}/home`)).toContain('Private text');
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
