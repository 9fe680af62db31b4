import { Secret } from '../../contract/secret.ts';
import { generateKey, importKey, type Key } from './key.ts';
import { sign } from './sign.ts';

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
