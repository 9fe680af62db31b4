import { createHmac } from 'node:crypto';
import type { Key } from './key.ts';

/** HMAC-SHA-256 cut to 128 bits, in hex. The purpose keeps a signature from being good for anything else. */
export function sign(key: Key, purpose: string, values: (string | number | null)[]): string {
  return createHmac('sha256', key.material)
    .update(JSON.stringify([purpose, ...values]))
    .digest('hex')
    .slice(0, 32);
}
