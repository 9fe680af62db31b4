import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startShop } from '../../src/main/demo/shop.ts';
import { CODE, startGuardedSite } from '../features/live-view/site.ts';
import { expectAccessible } from '../support/console.ts';
import { codeOf, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { LOGIN, sessionOf, signedInPage, startPortal } from '../support/portal.ts';
import { eventually, finish, press, useEmptyConsole } from './support.ts';

const { gateway, open } = useEmptyConsole();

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

test('an expired site is one click from reconnecting, and keeps its id and grants', async () => {
  const portal = await using(startPortal());
  await gateway.owner.call('POST /api/v1/sites', { body: { url: 'https://a.example.com' } });
  const { site, read } = await gateway.connect({ url: `${portal.url}/home`, name: 'Portal' });
  await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  portal.sessions.clear();
  expect(await codeOf(read(`${portal.url}/home`))).toBe('site_expired');
  const page = await open('/sites');
  await page.getByText('Portal needs a sign-in').waitFor();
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
  await page.getByText('Portal needs a sign-in').waitFor({ state: 'detached' });
  expect(await read(`${portal.url}/home`)).toContain('Private text');
});

test('a rejected password shows the reason and the picture, and is tried again only when confirmed', async () => {
  const portal = await using(startPortal());
  portal.state.password = 'another one for now';
  const { site, status } = await gateway.connect({ url: `${portal.url}/home`, name: 'Portal' });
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
  await eventually(() =>
    page.getByAltText('secrets masked').evaluate((image: HTMLImageElement) => image.naturalWidth),
  ).toBeGreaterThan(0);
  await expectAccessible(page, 'site');
  portal.state.password = LOGIN.password;
  await press(page, /The password is right/);
  await page.getByText('Connected', { exact: true }).waitFor();
  expect(portal.state).toMatchObject({ rejections: 1, signIns: 1 });
  expect(await status()).toMatchObject({ hasTotp: true });
});

test('a sign-in that stops at a code asks for it in the same dialog', async () => {
  const server = await using(startGuardedSite('code'));
  const { site, read } = await gateway.connect({ url: `${server.url}/home`, name: 'Bank' });
  const page = await open('/sites');
  await press(page, `Connect ${site.name}`);
  await enterLogin(page, LOGIN);
  await press(page, 'Save and sign in');
  await page.getByRole('textbox', { name: 'One-time code' }).fill(CODE);
  await expectAccessible(page, 'code');
  await press(page, 'Send the code');
  await finish(page, 'Done');
  expect(await read(`${server.url}/orders`)).toContain('Private text');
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
  const { site, read, status } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  const page = await open(`/sites/${site.id}`);
  await press(page, 'Check');
  await press(page, `Approve ${provider.url}`);
  await page.getByText('Connected', { exact: true }).waitFor();
  expect((await status()).signInOrigins).toEqual([provider.url]);
  expect(await read(`${portal.url}/home`)).toContain('Private text');
});
