import {
  Client,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { register, requestOf } from '../oauth/oauth.ts';
import { HOUR, later, linkFor, newcomer, PASSWORD } from './people.ts';

const gateway = useGateway();
const open = useConsole(gateway);
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).last().click();
const eventually = (look: () => Promise<unknown>) => expect.poll(look, { timeout: 30_000 });
const shown = async (page: Page) => (await page.locator('.copy-block pre').textContent()) ?? '';

async function signIn(page: Page, email: string, password = PASSWORD) {
  await page.getByLabel('E-mail address').fill(email);
  await page.getByLabel('Password').fill(password);
  await press(page, 'Sign in');
}

test('a single user comes in by the link, with no cookie, account or workspace', async () => {
  const link = await gateway.consoleLink();
  const page = await open(link, { token: null });
  await page.getByRole('heading', { name: 'Website access' }).waitFor();
  expect(page.url()).toBe(`${gateway.url}/sites`);
  expect(await page.context().cookies()).toEqual([]);
  expect(await page.locator('body').innerText()).not.toMatch(/workspace/i);

  await page.getByRole('link', { name: 'Set a password' }).click();
  await page.getByLabel('E-mail address').fill('owner@example.com');
  await page.getByLabel('New password').fill(PASSWORD);
  await press(page, 'Save sign-in');
  await page.getByLabel('Current password').waitFor();
  await press(page, 'New API key');
  await page.getByLabel('What it is for').fill('Nightly report');
  await press(page, 'Make the key');
  const key = gateway.clientFor(await shown(page));
  await press(page, 'Done');
  expect(await codeOf(key.call('GET /api/v1/me'))).toBe('not refused');
  await expectAccessible(page, 'account');
  await page
    .getByRole('row', { name: /Nightly report/ })
    .getByRole('button')
    .click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await eventually(() => codeOf(key.call('GET /api/v1/me'))).toBe('unauthenticated');

  await page.getByRole('button', { name: /Sign out/ }).click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await page.goto(link);
  await page.getByRole('heading', { name: 'This link does not work' }).waitFor();
  await page.goto('/sign-in?next=//other.example.com');
  await signIn(page, 'owner@example.com', 'a wrong password');
  await page.getByRole('alert').waitFor();
  await expectAccessible(page, 'sign-in');
  await signIn(page, 'owner@example.com');
  await page.waitForURL('/sites');
});

test('an invited person joins, is made an admin, and is removed', async () => {
  const page = await open('/members');
  await press(page, 'Invite');
  await page.getByLabel('Their name').fill('Bookkeeper');
  await press(page, 'Make the link');
  const link = await shown(page);
  await press(page, 'Done');
  await page.getByRole('table', { name: 'Open invitations' }).waitFor();

  const guest = await open(link, { token: null });
  await guest.getByLabel('E-mail address').waitFor();
  await guest.reload();
  await guest.getByLabel('E-mail address').fill('books@example.com');
  await guest.getByLabel('Password').fill(PASSWORD);
  expect(guest.url()).toBe(`${gateway.url}/join`);
  await expectAccessible(guest, 'join');
  await press(guest, 'Join');
  await guest.waitForURL('/sites');

  await page.reload();
  await page.getByLabel('Role of Bookkeeper').selectOption('admin');
  await press(page, 'Change role');
  await eventually(() => page.getByLabel('Role of Bookkeeper').inputValue()).toBe('admin');
  await expectAccessible(page, 'members');
  await press(page, 'Remove');
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await page.getByLabel('Role of Bookkeeper').waitFor({ state: 'detached' });
  await guest.reload();
  await guest.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test("someone else's link asks first, and a reset link sets a password", async () => {
  const person = await newcomer(gateway);
  const page = await open((await linkFor(person.client, person.id)).url);
  await page.getByRole('heading', { name: 'Change account?' }).waitFor();
  expect(await page.evaluate(() => localStorage.getItem('keyporter.token'))).toBe(gateway.ownerToken.reveal());
  await page.goto((await linkFor(gateway.owner, person.id)).url);
  await page.getByLabel('New password').fill('a brand new password');
  await press(page, 'Save and sign in');
  await page.getByRole('button', { name: `Sign out ${person.name}` }).waitFor();
});

test('the owner makes a workspace, switches to it and deletes it', async () => {
  const page = await open('/installation');
  await press(page, 'New workspace');
  await page.getByRole('textbox', { name: 'Name' }).fill('Finance');
  await press(page, 'Add workspace');
  await page.getByRole('combobox', { name: 'Workspace' }).selectOption({ label: 'Finance' });
  await page.waitForURL('/sites');
  await page.getByRole('link', { name: 'Installation' }).click();
  const workspaces = page.getByRole('table', { name: 'Workspaces', exact: true });
  await workspaces.getByRole('row', { name: /Finance/ }).waitFor();
  await expectAccessible(page, 'installation');
  await press(page, 'Delete');
  await page.getByLabel('Type its name to confirm').fill('Finance');
  await press(page, 'Delete for good');
  await eventually(() => gateway.owner.call('GET /api/v1/workspaces')).toHaveLength(1);
  await workspaces.getByRole('row', { name: /Default/ }).waitFor();
  await page.getByRole('combobox', { name: 'Workspace' }).waitFor({ state: 'detached' });
});

/** Keeps in memory what a real MCP client keeps on disk. */
function oauthProvider(redirectUrl: string) {
  type Kept = Record<'client' | 'tokens' | 'verifier' | 'url' | 'discovery', never>;
  const kept = {} as Kept;
  const keep = (key: keyof Kept) => (value: unknown) => void Object.assign(kept, { [key]: value });
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: { client_name: '<b>Desktop</b> client', redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: keep('client'),
    tokens: () => kept.tokens,
    saveTokens: keep('tokens'),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep('verifier'),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep('discovery'),
    redirectToAuthorization: keep('url'),
  };
  return { provider, kept };
}

test.each([
  ['2026-07-28', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
  ['2025-11-25', {}],
])('the official MCP client gets in through the consent page, on %s', async (revision, options) => {
  const person = await newcomer(gateway);
  const { agent } = await gateway.connect({ url: 'https://shop.example.com', name: 'Shop' }, {}, person.client);
  const callback = await using(serve((_, response) => response.end('Done')));
  const { provider, kept } = oauthProvider(`${callback.url}/callback`);
  const transport = () => new StreamableHTTPClientTransport(new URL('/mcp', gateway.url), { authProvider: provider });
  const client = () => new Client({ name: 'test', version: '0' }, options);
  const first = transport();
  await expect(client().connect(first)).rejects.toThrow(UnauthorizedError);

  const page = await open(String(kept.url), { token: null });
  await signIn(page, person.email);
  await page.getByText('<b>Desktop</b> client').waitFor();
  await page.getByText(callback.host).waitFor();
  expect(await page.getByRole('button', { name: 'Allow' }).isDisabled()).toBe(true);
  await page.getByLabel('Agent').selectOption(agent.id);
  await page.getByText('it can read Shop').waitFor();
  await expectAccessible(page, 'consent');
  await press(page, 'Allow');
  await page.waitForURL(`${callback.url}/**`);
  await first.finishAuth(new URL(page.url()).searchParams);

  const connected = client();
  await using(connected.connect(transport()).then(() => connected));
  expect(connected.getNegotiatedProtocolVersion()).toBe(revision);
  const listSites = async () => JSON.stringify(await connected.callTool({ name: 'list_sites', arguments: {} }));
  expect(await listSites()).toContain('Shop');
  const before = kept.tokens;
  later(HOUR + 1000);
  for (const reply of await Promise.all([listSites(), listSites(), listSites()])) expect(reply).toContain('Shop');
  expect(kept.tokens).not.toEqual(before);
  expect(await listSites()).toContain('Shop');
});

test('a faulty authorization request is explained, and leads nowhere', async () => {
  const request = requestOf(gateway, (await register(gateway)).client_id, {
    redirect_uri: 'https://other.example.com/',
  });
  const page = await open(`/authorize?${request}`);
  expect(await page.getByRole('alert').innerText()).toContain('did not register');
  expect(await page.getByRole('button', { name: 'Allow' }).count()).toBe(0);
});
