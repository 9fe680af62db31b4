import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { generateKey, importKey } from '../../../src/core/vault/key.ts';
import { seal, unseal } from '../../../src/core/vault/seal.ts';

const key = importKey('key_1', new Secret('00112233445566778899aabbccddeeff'.repeat(2)));
const binding = { workspaceId: 'ws_1', purpose: 'logins', rowId: 'site_1' };

test('a value in the released format opens', () => {
  expect(unseal(key, binding, 'kp1.key_1.CcnATOIRN4SCa18RYUeo1hIFc6B93v_RI1C_wavtY6iaKfvMWa0by9x14y8').reveal()).toBe(
    'correct horse é',
  );
});

test('any text comes back as it went in, and never seals the same way twice', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      const sealed = seal(key, binding, new Secret(text));
      expect(unseal(key, binding, sealed).reveal()).toBe(text);
      expect(seal(key, binding, new Secret(text))).not.toBe(sealed);
    }),
  );
});

test('a value opens only with its key, in its workspace, row and purpose, and unchanged', () => {
  const sealed = seal(key, binding, new Secret('correct horse'));
  for (const field of Object.keys(binding))
    expect(() => unseal(key, { ...binding, [field]: 'other' }, sealed)).toThrow(/does not open/);
  expect(() => unseal(generateKey('key_1'), binding, sealed)).toThrow(/does not open/);
  for (let place = 0; place < sealed.length - 1; place++) {
    const changed = sealed.slice(0, place) + (sealed[place] === 'A' ? 'B' : 'A') + sealed.slice(place + 1);
    expect(() => unseal(key, binding, changed)).toThrow(/does not open/);
    expect(() => unseal(key, binding, sealed.slice(0, place))).toThrow(/does not open/);
  }
});

test('a passphrase is not a key', () => {
  expect(() => importKey('master', new Secret('correct horse battery staple'))).toThrow(/32 bytes/);
});

test('a secret neither prints nor serialises', () => {
  const secret = new Secret('correct horse');
  expect(`${secret} ${JSON.stringify({ secret })} ${inspect(secret, { showHidden: true })}`).not.toContain('horse');
});
