import { createHmac, type KeyObject } from 'node:crypto';

/** HMAC-SHA-256 cut to 128 bits, in hex. The purpose keeps a signature from being good for anything else. */
export function sign(key: { material: KeyObject }, purpose: string, values: (string | number | null)[]): string {
  return createHmac('sha256', key.material)
    .update(JSON.stringify([purpose, ...values]))
    .digest('hex')
    .slice(0, 32);
}
