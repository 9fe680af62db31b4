import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseOpening } from '../../../src/core/policy/address.ts';
import { nameOf } from '../../../src/features/network/private-hosts.ts';
import { keyporter, localTo, temporaryFolder } from '../../cli/command.ts';
import { press } from '../../console/support.ts';
import { site } from '../../engines/chromium/pages.ts';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';

const gateway = useGateway({ KEYPORTER_ALLOW_PRIVATE: 'fixed.corp:8080' });
const openConsole = useConsole(gateway);
const open = (host: string, by = gateway.owner) => by.call('POST /api/v1/private-hosts', { body: { host } });
const close = (host: string) => gateway.owner.call('DELETE /api/v1/private-hosts/{host}', { host });
const command = (...args: string[]) => keyporter(args, localTo(gateway.url, gateway.ownerToken.reveal()));

test('the command that a refusal names opens the host, and closing it stops both engines at once', async () => {
  const wiki = await site();
  const refusal = await gateway.connect({ url: wiki.url }).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'private_address', closedHost: wiki.host });
  const [, ...words] = refusal.message.split('`')[1].split(' ');
  expect((await command(...words)).stdout).toContain(`${wiki.host} is open`);
  const { read, tool } = await gateway.connect({ url: wiki.url });
  expect(await read(wiki.url)).toContain('Some page');
  await tool('browser_open', { url: wiki.url });
  expect((await command('private-host', 'ls')).stdout).toMatch(/127.0.0.1.*\n.*fixed.corp:8080 +by --allow-private/);

  expect((await command('private-host', 'close', `http://${wiki.host}/`)).status).toBe(0);
  const seen = wiki.seen.length;
  await expect(read(wiki.url)).rejects.toMatchObject({ code: 'private_address', closedHost: wiki.host });
  expect(await codeOf(tool('browser_open', { url: `${wiki.url}/next` }))).toBe('private_address');
  expect(wiki.seen).toHaveLength(seen);
  const rows = await gateway.owner.call('GET /api/v1/audit');
  expect(rows.filter(({ action }) => action.startsWith('private-host'))).toMatchObject([
    { action: 'private-host.close', detail: wiki.host },
    { action: 'private-host.open', detail: wiki.host },
  ]);
});

test("only the owner opens a host, and never a link-local or metadata address or the gateway's own port", async () => {
  expect(await codeOf(open('wiki.corp', (await gateway.addPerson('admin')).client))).toBe('forbidden');
  const { host, port } = new URL(gateway.url);
  for (const never of ['169.254.169.254', '169.254.0.0/16', '[fd00:ec2::254]:80', host, `localhost:${port}`])
    expect(await codeOf(open(never)), never).toBe('blocked_address');
  await open('127.0.0.0/8');
  expect(await codeOf(gateway.connect({ url: gateway.url }))).toBe('blocked_address');
  await close('127.0.0.0/8');
  const codes = [open('*.corp'), open('a, b'), close('wiki.corp'), close('fixed.corp:8080')].map(codeOf);
  expect(await Promise.all(codes)).toEqual(['invalid_request', 'invalid_request', 'not_found', 'conflict']);
});

test('an opened host is still open after a restart', async () => {
  const env = { KEYPORTER_HOME: temporaryFolder(), KEYPORTER_ALLOW_PRIVATE: '' };
  const [wiki, before] = [await site(), await using(startTestGateway(env))];
  await open(wiki.host, before.owner);
  await before.close();
  expect(await codeOf((await using(startTestGateway(env))).connect({ url: wiki.url }))).toBe('not refused');
});

test('whatever is read as a private host is stored in a form that reads back the same', () => {
  const hosts = fc.oneof(
    fc.ipV4(),
    fc.ipV4Extended(),
    fc.ipV6(),
    fc.ipV6().map((ip) => `[${ip}]`),
    fc.domain(),
    fc.string(),
  );
  const endings = fc.oneof(
    fc.constant(''),
    fc.nat(70_000).map((port) => `:${port}`),
    fc.nat(130).map((bits) => `/${bits}`),
  );
  fc.assert(
    fc.property(hosts, endings, (host, ending) => {
      let name: string;
      try {
        name = nameOf(parseOpening(host + ending));
      } catch (error) {
        return void expect(error.code).toBe('invalid_request');
      }
      expect(nameOf(parseOpening(name))).toBe(name);
    }),
    { numRuns: 2000 },
  );
});

test('the console offers the owner to open a host where it is refused, and lists and closes it', async () => {
  const wiki = await site();
  const add = async (token?: string) => {
    const page = await openConsole('/sites', token ? { token } : {});
    await press(page, 'Add site');
    await page.getByLabel('Address').fill(wiki.url);
    await press(page.getByRole('dialog'), 'Add site');
    await page.getByRole('alert').waitFor();
    return page;
  };
  const asMember = await add((await gateway.addPerson('admin')).token);
  expect(await asMember.getByRole('alert').getByRole('button').count()).toBe(0);
  const page = await add();
  await expectAccessible(page, 'open-host');
  await press(page, `Open ${wiki.host}`);
  await page.getByRole('heading', { name: /^Connect 127/ }).waitFor();

  await page.goto('/installation');
  await press(page, 'Open a host');
  await page.getByLabel('Host', { exact: true }).fill('10.1.0.0/16');
  await page.keyboard.press('Enter');
  await page.getByRole('cell', { name: '10.1.0.0/16', exact: true }).waitFor();
  await expectAccessible(page, 'private-hosts');
  await press(page, 'Close 10.1.0.0/16');
  await press(page, 'Close host');
  await page.getByRole('cell', { name: '10.1.0.0/16', exact: true }).waitFor({ state: 'detached' });
});

test('a check of a site whose name turns out to be private says which host to open', async () => {
  const url = 'https://wiki.test:8443';
  const { id } = await gateway.owner.call('POST /api/v1/sites', {
    body: { url, login: { username: 'a', password: 'a-long-password' } },
  });
  expect(await gateway.owner.call('POST /api/v1/sites/{id}/check', { id })).toMatchObject({
    signedIn: false,
    closedHost: 'wiki.test:8443',
  });
});
