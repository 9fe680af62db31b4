import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import type { Key } from './key.ts';

/**
 * A sealed value is `kp1.<key id>.<base64url of nonce, ciphertext and tag>`, under AES-256-GCM.
 *
 * The label, the key id and the binding are authenticated, so a value copied to another row, purpose or workspace
 * does not open. Any change to this format takes a new label.
 */
const LABEL = 'kp1';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The one place where a sealed value belongs. */
export interface Binding {
  workspaceId: string;
  /** The table that holds it. */
  purpose: string;
  rowId: string;
}

export function seal(key: Key, binding: Binding, plaintext: Secret): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key.material, nonce).setAAD(associatedData(key, binding));
  const body = Buffer.concat([nonce, cipher.update(plaintext.reveal(), 'utf8'), cipher.final(), cipher.getAuthTag()]);
  return `${LABEL}.${key.id}.${body.toString('base64url')}`;
}

export function unseal(key: Key, binding: Binding, sealed: string): Secret {
  const prefix = `${LABEL}.${key.id}.`;
  if (!sealed.startsWith(prefix)) throw damaged(binding);
  const body = Buffer.from(sealed.slice(prefix.length), 'base64url');
  try {
    const nonce = body.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv('aes-256-gcm', key.material, nonce, { authTagLength: TAG_BYTES })
      .setAAD(associatedData(key, binding))
      .setAuthTag(body.subarray(-TAG_BYTES));
    const plaintext = Buffer.concat([decipher.update(body.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    return new Secret(plaintext.toString('utf8'));
  } catch {
    throw damaged(binding);
  }
}

/** Which key opens this value. */
export function keyIdOf(sealed: string): string {
  return sealed.split('.', 2)[1] ?? '';
}

export function damaged({ purpose, rowId }: Binding): KeyporterError {
  return new KeyporterError(
    'sealed_data_damaged',
    `The stored value ${purpose}/${rowId} was changed or damaged and does not open. Restore a backup, or store it anew.`,
  );
}

function associatedData(key: Key, { workspaceId, purpose, rowId }: Binding): Buffer {
  return Buffer.from(JSON.stringify([LABEL, key.id, workspaceId, purpose, rowId]));
}
