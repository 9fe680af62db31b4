import { createSecretKey, generateKeySync, type KeyObject } from 'node:crypto';
import { KeyporterError } from '../../contract/errors.ts';
import { NEW_KEY_COMMAND } from '../../contract/new-key.ts';
import { Secret } from '../../contract/secret.ts';
import { sign } from './sign.ts';

/** A 256-bit key and the name under which sealed values refer to it. */
export interface Key {
  id: string;
  material: KeyObject;
}

export function generateKey(id: string): Key {
  return { id, material: generateKeySync('aes', { length: 256 }) };
}

export function exportKey(key: Key): Secret {
  return new Secret(key.material.export().toString('base64'));
}

/** Reads 32 bytes in base64 or hex. A passphrase is refused: it would be far weaker than the vault looks. */
export function importKey(id: string, encoded: Secret): Key {
  const text = encoded.reveal().trim();
  if (/^[\da-f]{64}$/i.test(text)) return { id, material: createSecretKey(text, 'hex') };
  if (/^[\w+/-]{43}=?$/.test(text)) return { id, material: createSecretKey(text, 'base64') };
  throw new KeyporterError(
    'master_key_wrong',
    'The master key must be 32 bytes in base64 or hex. Check that it was copied whole; for a new installation, ' +
      `make one with \`${NEW_KEY_COMMAND}\`.`,
  );
}

/** Where the operator keeps the master key. During a rotation it gives the new key first, and then the old one. */
export interface MasterSource {
  /** What to call it in a message. */
  name: string;
  read(): Promise<Key[]>;
  /** Only where the gateway keeps the key itself. It is on the disk when this returns. */
  write?(keys: Key[]): void;
}

export function generateMasterKey(): Key {
  return withFingerprint(generateKey(''));
}

/** Reads one key, or several with commas or white space between them. */
export function importMasterKeys(text: Secret): Key[] {
  const words = text.reveal().trim();
  return words.split(/[\s,]+/).map((word) => withFingerprint(importKey('', new Secret(word))));
}

/** The id follows from the key and tells nothing about it, so it can be shown. */
function withFingerprint(key: Key): Key {
  return { ...key, id: `master_${sign(key, 'fingerprint', []).slice(0, 12)}` };
}
