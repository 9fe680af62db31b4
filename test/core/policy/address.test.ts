import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeAddress, judgeUnresolved, parseOpening } from '../../../src/core/policy/address.ts';

const rules = (allow: string) => ({
  openings: allow.split(/[, ]+/).filter(Boolean).map(parseOpening),
  ownPorts: new Set([8787]),
  ownAddresses: ['10.0.0.9'],
});
const judge = (address: string, allow = '', { port = 443, secure = true, named = true } = {}) =>
  judgeAddress(rules(allow), { host: 'wiki.corp', port, secure }, address, named)?.code;

test.each([
  ['93.184.216.34', undefined],
  ['2606:4700::1111', undefined],
  ['127.0.0.1', 'private_address'],
  ['10.1.2.3', 'private_address'],
  ['172.16.0.1', 'private_address'],
  ['192.168.1.1', 'private_address'],
  ['100.64.0.1', 'private_address'],
  ['::1', 'private_address'],
  ['fd12::1', 'private_address'],
  ['::ffff:10.0.0.1', 'private_address'],
  ['64:ff9b::a00:1', 'private_address'],
  ['2002:a00:1::', 'private_address'],
])('%s gives %s by default', (address, code) => {
  expect(judge(address)).toBe(code);
});

test.each([
  '169.254.169.254',
  '::ffff:169.254.169.254',
  '64:ff9b::a9fe:a9fe',
  'fe80::1%eth0',
  'fd00:ec2::254',
  '100.100.100.200',
  '168.63.129.16',
  '0.0.0.0',
  '::',
  '224.0.0.1',
])('nothing opens %s', (address) => {
  expect(judge(address, '0.0.0.0/0,::/0,wiki.corp')).toBe('blocked_address');
});

test.each([
  ['10.0.0.0/8', {}, undefined],
  ['wiki.corp', { secure: false, port: 80 }, undefined],
  ['wiki.corp:443', {}, undefined],
  ['10.0.0.9:443', {}, undefined],
  ['wiki.corp:8443', {}, 'private_address'],
  ['other.corp, 192.168.0.0/16', {}, 'private_address'],
  ['10.0.0.0/8', { named: false }, 'private_address'],
  ['10.0.0.0/8', { port: 8787 }, 'blocked_address'],
])('with --allow-private %s and %j, 10.0.0.9 gives %s', (allow, options, code) => {
  expect(judge('10.0.0.9', allow, options)).toBe(code);
});

test('plain HTTP needs an opening, and is refused without a lookup when none could match', () => {
  expect(judge('93.184.216.34', '10.0.0.0/8', { secure: false })).toBe('https_required');
  expect(judgeUnresolved(rules(''), { host: 'example.com', port: 80, secure: false }, true)?.code).toBe(
    'https_required',
  );
  expect(judgeUnresolved(rules(''), { host: 'app.localhost', port: 443, secure: true }, true)?.code).toBe(
    'private_address',
  );
});

test('an address gets the same answer in its IPv4-mapped form', () => {
  fc.assert(
    fc.property(
      fc.ipV4(),
      (address) => void expect(judge(`::ffff:${address}`, '10.0.0.0/8')).toBe(judge(address, '10.0.0.0/8')),
    ),
  );
});

test.each(['*', '10.0.0.0/33', 'host/path', 'a:b:c', ':secret@host', 'a,b', 'host?x'])(
  '%s is no private host',
  (entry) => {
    expect(() => parseOpening(entry)).toThrow(/not a private host/);
  },
);
