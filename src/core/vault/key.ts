import { createSecretKey, generateKeySync, type KeyObject } from 'node:crypto';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';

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
      'make one with `openssl rand -base64 32`.',
  );
}
