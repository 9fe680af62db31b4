import { beforeEach, expect, test } from 'vitest';
import { findLogin, openLogin } from '../../../src/core/sites/logins.ts';
import { passkeyOf } from '../../../src/engines/session/stored-passkey.ts';
import { evaluate } from '../../support/browser.ts';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { LOGIN } from '../../support/portal.ts';
import { PASSWORD, startPasskeySite, type Way } from './passkey-site.ts';
import { closeViewsAfter, connectByHand, eventually } from './support.ts';

const gateway = useGateway();
const open = useConsole(gateway);
beforeEach(() => closeViewsAfter(gateway));

/** A site with a live view that shows its settings, signed in. */
async function inSettings(way: Way, settings: object = {}, host?: string) {
  const server = await using(startPasskeySite(way, host));
  const connected = await gateway.connect({ url: `${server.url}/home`, ...settings }, { access: 'act' });
  const { owner } = gateway;
  const { id } = await owner.call('POST /api/v1/sites/{id}/live-view', { id: connected.site.id });
  const view = gateway.parts.live.find((await owner.call('GET /api/v1/me')).member as never, id);
  await view.input([{ type: 'open', url: `${server.url}/enter` }]);
  await view.page.browser.tab.settle();
  const run = (script: string) => evaluate(view.page.browser.tab.mainFrame, script);
  const add = async (stage: string) => {
    await owner.call('POST /api/v1/live-views/{id}/passkey', { id });
    await run('void document.getElementById("add").click()');
    await eventually(() => expect(view.state().passkey).toBe(stage));
  };
  const again = () => {
    server.signOut();
    return connected.read(`${server.url}/orders`);
  };
  const check = (confirmPassword?: 'true') =>
    owner.call('POST /api/v1/sites/{id}/check', { id: connected.site.id, query: { confirmPassword } });
  return { ...connected, server, view, run, add, again, check };
}

async function enrolled(...how: Parameters<typeof inSettings>) {
  const scene = await inSettings(...how);
  await scene.add('stored');
  await gateway.parts.live.end(scene.view);
  return scene;
}

test('the owner adds a passkey in the console, it signs in alone, and they remove it', async () => {
  const server = await using(startPasskeySite('button'));
  const { site, read, status } = await gateway.connect({ url: `${server.url}/home`, signInUrl: `${server.url}/enter` });
  const page = await open(`/sites/${site.id}`);
  const person = await connectByHand(page, gateway, site.id);
  await person.click('#add');
  await page.getByText('press "Add a passkey" first').waitFor();
  expect(server.keys.size).toBe(0);
  await page.getByRole('button', { name: 'Add a passkey' }).click();
  await page.getByText('Now add a passkey in the page').waitFor();
  await expectAccessible(page, 'passkey-awaited');
  await person.click('#add');
  await page.getByText('The site took the passkey').waitFor();
  await person.save();
  await eventually(async () => expect((await status()).status).toBe('active'));
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { signInUrl: null } });
  server.signOut();
  expect(await read(`${server.url}/orders`)).toContain('Private text of /orders');
  expect(server.counts).toEqual({ passwords: 0, signatures: 1, signedIn: 1 });

  const { db, keyring } = gateway.parts;
  const login = await openLogin(db, keyring, (await findLogin(db, site.id)) ?? expect.fail('no login'));
  const key = login.passkey?.reveal() ?? expect.fail('no passkey');
  const rows = await db.selectFrom('audit').selectAll().where('siteId', '=', site.id).execute();
  expect(rows.map(({ action }) => action)).toEqual(expect.arrayContaining(['site.add-passkey', 'site.use-passkey']));
  const shown = JSON.stringify([await status(), rows, server.seen]) + gateway.storedText();
  expect(shown).not.toContain(key.privateKey.slice(48, 80));

  await page.reload();
  await page.getByText(`For ${LOGIN.username} on ${server.url}. Last signed in`).waitFor();
  await expectAccessible(page, 'passkey-site');
  await page.getByRole('button', { name: 'Remove passkey' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove passkey' }).click();
  await eventually(async () =>
    expect(await status()).toMatchObject({ passkey: null, hasLogin: false, hasSession: true }),
  );
});

test.each([
  ['autofill', { login: LOGIN }, 0],
  ['username', {}, 0],
  ['second', { login: LOGIN }, 2],
] as const)('it signs in and renews where the site asks by %s', async (way, settings, passwords) => {
  const { server, again, status } = await enrolled(way, settings);
  expect((await status()).passkey).toMatchObject({ origin: server.url, workedAt: null });
  expect(await again()).toContain('Private text');
  expect(await again()).toContain('Private text');
  expect(server.counts).toEqual({ passwords, signatures: 2, signedIn: 2 });
  expect((await status()).passkey).toMatchObject({ workedAt: expect.any(String), refused: false });
});

test('it survives a key rotation, and a counter that a restore has set back', async () => {
  const { site, again } = await enrolled('autofill');
  const { db } = gateway.parts;
  const restoreAfter = async (hours: number) => {
    const enrolledAt = new Date(Date.now() - hours * 3_600_000).toISOString();
    const passkeyFacts = JSON.stringify({ ...passkeyOf(await findLogin(db, site.id)), enrolledAt, count: 1 });
    await db.updateTable('logins').set({ passkeyFacts }).where('id', '=', site.id).execute();
  };
  await restoreAfter(1);
  expect(await again()).toContain('Private text');
  await gateway.owner.call('POST /api/v1/keys/rotate', { body: {} });
  await restoreAfter(2);
  expect(await again()).toContain('Private text');
});

test('one that the site does not take is not stored, unless the owner knows better', async () => {
  const { server, view, run, add, status } = await inSettings('button');
  for (const [code, error] of [
    [400, 'No.'],
    [200, 'Invalid key.'],
  ] as const) {
    server.state.adding = { status: code, error };
    await add('refused');
  }
  server.state.adding = { status: 200, error: 'Zu viele Schlüssel.' };
  await add('made');
  await eventually(async () => expect(await run('document.body.innerText')).toContain('Zu viele'));
  await view.page.browser.tab.settle();
  expect(await status()).toMatchObject({ passkey: null, hasLogin: false });
  await gateway.owner.call('POST /api/v1/live-views/{id}/passkey/keep', { id: view.id });
  expect((await status()).passkey).not.toBeNull();
  expect(await codeOf(gateway.owner.call('POST /api/v1/live-views/{id}/passkey/keep', { id: view.id }))).toBe(
    'conflict',
  );
});

test('a passkey that the site has deleted gives way to the password, and is not offered again', async () => {
  const { server, again, status } = await enrolled('button', { login: LOGIN });
  server.keys.clear();
  expect(await again()).toContain('Private text');
  expect(await again()).toContain('Private text');
  expect(server.counts).toEqual({ passwords: 2, signatures: 1, signedIn: 0 });
  expect((await status()).passkey).toMatchObject({ refused: true });
});

test('a wrong password is sent once, also where the site no longer lists the passkey', async () => {
  const { server, again, check } = await enrolled('username', { login: { ...LOGIN, password: 'not the password' } });
  server.keys.clear();
  server.state.signInPage = `${PASSWORD}<script>addEventListener('load', () => use())</script>`;
  expect(await codeOf(again())).toBe('wrong_password');
  expect((await check()).site).toMatchObject({ problem: { code: 'wrong_password' }, passkey: { refused: true } });
  expect(server.counts).toEqual({ passwords: 1, signatures: 0, signedIn: 0 });
});

test('without a password an outage is waited out, and a deleted passkey goes to a person', async () => {
  const { server, again, status, check } = await enrolled('autofill');
  server.state.using = { status: 503, error: 'Down.' };
  expect(await codeOf(again())).toBe('site_error');
  expect(await status()).toMatchObject({ passkey: { refused: false }, problem: { retryAt: expect.any(String) } });
  server.state.using = undefined;
  const keys = [...server.keys];
  server.keys.clear();
  expect((await check()).detail).toContain('refuses the stored passkey');
  await gateway.parts.live.close();
  expect((await check()).site.problem?.code).toBe('passkey');
  expect(server.counts.signatures).toBe(2);
  await gateway.parts.live.close();
  for (const key of keys) server.keys.set(...key);
  expect((await check('true')).signedIn).toBe(true);
});

test('it signs on its own origin only, although a sibling has the same relying party', async () => {
  const { server, site, read } = await enrolled('autofill', {}, 'www.shop.localhost');
  const sibling = server.url.replace('www.', '');
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { url: `${sibling}/home` } });
  server.state.signInPage = '<h1>Use your passkey</h1><script>addEventListener("load", () => use())</script>';
  await expect(read(`${sibling}/home`)).rejects.toThrow('not the stored one');
  expect(server.counts.signatures).toBe(0);
});

test("an agent's page gets no passkey, in a frame or a popup, or beside or after a sign-in", async () => {
  const { server, tool } = await enrolled('button', { login: LOGIN });
  const asks = () => server.seen.filter(({ url }) => url === '/key/ask').length;
  await tool('browser_open', { url: `${server.url}/pay` });
  expect(asks()).toBeGreaterThan(1);
  await tool('browser_open', { url: `${server.url}/settings` });
  for (const name of ['Add one', 'Framed', 'Pay']) {
    const result = await tool('browser_act', { steps: [{ action: 'click', ref: name }] });
    expect(result.text).toContain('agents can neither use nor make one');
  }
  expect([server.keys.size, server.counts.signatures]).toEqual([1, 1]);

  // One tab keeps asking while the other signs in with the password, and then comes to a page that asks too.
  await tool('browser_open', { url: `${server.url}/nag` });
  await tool('browser_act', { steps: [{ action: 'open_tab', text: `${server.url}/home` }] });
  server.state.signInPage = PASSWORD;
  server.signOut();
  expect((await tool('browser_open', { url: `${server.url}/pay` })).text).toContain('Private text of /pay');
  expect(server.counts).toEqual({ passwords: 1, signatures: 1, signedIn: 1 });
});

test("it stays with its account through a new password, and is not another member's to add to", async () => {
  const { server, site, status, again } = await enrolled('button', { login: LOGIN, shared: true });
  const { id } = site;
  const setLogin = (body: object, untried = 'false') =>
    gateway.owner.call('PUT /api/v1/sites/{id}/login', { id, body, query: { untried } });
  expect(await codeOf(setLogin({ password: 'not the password' }))).toBe('wrong_password');
  server.state.password = 'another password';
  expect(await setLogin({ password: 'another password' })).toMatchObject({ signedIn: true });
  expect(await again()).toContain('Private text');
  expect(server.counts).toEqual({ passwords: 2, signatures: 1, signedIn: 1 });

  const { client } = await gateway.addPerson('admin');
  const view = await client.call('POST /api/v1/sites/{id}/live-view', { id });
  expect(await codeOf(client.call('POST /api/v1/live-views/{id}/passkey', { id: view.id }))).toBe('forbidden');
  await setLogin({ username: 'someone-else', password: 'theirs' }, 'true');
  expect((await status()).passkey).toBeNull();
});
