import { Socket } from 'node:net';
import { expect, test } from 'vitest';
import { Dialer } from '../../../src/core/net/dialer.ts';
import { parseOpening } from '../../../src/core/policy/address.ts';
import { codeOf } from '../../support/fixtures.ts';

/** A dialer whose resolver gives these answers in turn, and which opens no socket. */
function scripted(answers: string[][], allow = '', { proxied = false } = {}) {
  const dialled: string[][] = [];
  const sockets: Socket[] = [];
  const connect = async (addresses: string[]) => {
    dialled.push(addresses);
    sockets.push(new Socket());
    return sockets.at(-1) as Socket;
  };
  const proxy = {
    carries: () => true,
    lookUp: (host, resolve) => resolve(host),
    tunnel: (_target, host) => connect([`proxy to ${host}`]),
  };
  const dialer = new Dialer({
    openings: allow ? [parseOpening(allow)] : [],
    proxy: proxied ? proxy : undefined,
    resolve: async () => answers.shift() ?? [],
    connect,
  });
  const dial = (host = 'shop.example.com', named = true, secure = true) =>
    codeOf(dialer.dial({ host, port: 443, secure }, named));
  return { dialer, dial, dialled, sockets };
}

test('the address that was checked is the one dialled, and a rebound name is refused', async () => {
  const { dial, dialled } = scripted([['93.184.216.34'], ['169.254.169.254'], ['10.0.0.1']]);
  expect([await dial(), await dial(), await dial()]).toEqual(['not refused', 'blocked_address', 'private_address']);
  expect(dialled).toEqual([['93.184.216.34']]);
});

test('of a mixed answer only the allowed addresses are dialled', async () => {
  const { dial, dialled } = scripted([['10.0.0.1', '93.184.216.34', '::1']]);
  await dial();
  expect(dialled).toEqual([['93.184.216.34']]);
});

test('an address literal is judged too, and an opened one only for a site that names it', async () => {
  const { dial, dialled } = scripted([], '10.0.0.0/8');
  expect([await dial('[fe80::1]'), await dial('10.0.0.1', false), await dial('10.0.0.1')]).toEqual([
    'blocked_address',
    'private_address',
    'not refused',
  ]);
  expect(dialled).toEqual([['10.0.0.1']]);
});

test('closing a private host cuts its connections, one that is being made too, and no others', async () => {
  const { dialer, dial, sockets } = scripted([], '10.0.0.1');
  dialer.setOpenings([parseOpening('10.0.0.2')]);
  for (const host of ['10.0.0.1', '10.0.0.2', '93.184.216.34']) await dial(host);
  const underWay = dial('10.0.0.2');
  dialer.setOpenings([]);
  expect(await underWay).toBe('private_address');
  expect(sockets.map(({ destroyed }) => destroyed)).toEqual([false, true, false, true]);
});

test.each([
  // host, what it resolves to here, what is open, TLS, and the outcome
  ['shop.example.com', ['93.184.216.34'], '', true, 'proxy to shop.example.com'],
  ['shop.example.com', [], '', true, 'proxy to shop.example.com'],
  ['shop.example.com', ['10.0.0.1', '93.184.216.34'], '', true, 'proxy to 93.184.216.34'],
  ['shop.example.com', ['10.0.0.1'], '', true, 'private_address'],
  ['shop.example.com', ['169.254.169.254'], 'shop.example.com', true, 'blocked_address'],
  ['169.254.169.254', [], '0.0.0.0/0', true, 'blocked_address'],
  ['wiki', [], '', true, 'private_address'],
  ['router.home.arpa', [], '', true, 'private_address'],
  ['metadata.google.internal', [], '10.0.0.0/8', true, 'private_address'],
  ['wiki.corp', [], 'wiki.corp', true, 'proxy to wiki.corp'],
  ['wiki.corp', ['fd00::1', '10.0.0.1'], 'wiki.corp', false, 'proxy to 10.0.0.1'],
  ['wiki.corp', [], 'wiki.corp', false, 'site_unreachable'],
])('behind a proxy, %s at %j with "%s" open and TLS %s gives %s', async (host, addresses, allow, secure, outcome) => {
  const { dial, dialled } = scripted([addresses], allow, { proxied: true });
  const code = await dial(host, true, secure);
  expect(code === 'not refused' ? dialled.flat() : [code, ...dialled]).toEqual([outcome]);
});

test('behind a proxy, an opened name stays shut to a site that does not name it', async () => {
  expect(await scripted([[]], 'wiki.corp', { proxied: true }).dial('wiki.corp', false)).toBe('private_address');
});
