import type { Socket } from 'node:net';
import { expect, test } from 'vitest';
import { Dialer } from '../../../src/core/net/dialer.ts';
import { parseOpenings } from '../../../src/core/policy/address.ts';
import { codeOf } from '../../support/fixtures.ts';

/** A dialer whose resolver gives these answers in turn, and which opens no socket. */
function scripted(answers: string[][], allow = '') {
  const dialled: string[][] = [];
  const dialer = new Dialer({
    openings: parseOpenings(allow),
    resolve: async () => answers.shift() ?? [],
    connect: async (addresses) => dialled.push(addresses) as unknown as Socket,
  });
  const dial = (host = 'shop.example', named = true) => codeOf(dialer.dial({ host, port: 443, secure: true }, named));
  return { dial, dialled };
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
