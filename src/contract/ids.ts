import { randomBytes } from 'node:crypto';

/** A random id whose prefix says what it names, such as `site_3f9a1c0b7d52e864`. */
export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(8).toString('hex')}`;
}
