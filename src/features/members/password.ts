import { randomBytes, type ScryptOptions, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import type { Secret } from '../../contract/secret.ts';

/** The label stands for this cost. A different cost takes a new label. */
const LABEL = 'scrypt1';
const COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 2 ** 26 };
const HASH_BYTES = 32;

/** Each takes 32 MB and one of Node's four threads, which DNS and decompression need too. */
const inTurn = pLimit(2);

/** A member's own password is stored as this hash only. */
export async function hashPassword(password: Secret): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  return [LABEL, salt, (await derive(password, salt)).toString('base64url')].join('.');
}

/** Takes as long without a hash as with one, so that the time does not tell who has an account. */
export async function passwordMatches(password: Secret, stored: string | null | undefined): Promise<boolean> {
  const [label, salt = '', hash = ''] = stored?.split('.') ?? [];
  const derived = await derive(password, salt);
  return label === LABEL && timingSafeEqual(derived, Buffer.from(hash, 'base64url'));
}

function derive(password: Secret, salt: string): Promise<Buffer> {
  const text = password.reveal().normalize('NFKC');
  return inTurn(() => promisify<string, string, number, ScryptOptions, Buffer>(scrypt)(text, salt, HASH_BYTES, COST));
}
