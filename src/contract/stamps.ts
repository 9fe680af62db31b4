import { randomBytes } from 'node:crypto';

/** Now, or some milliseconds from now, in the form that the store and the API use. It sorts as text. */
export function timestamp(fromNowMs = 0): string {
  return new Date(Date.now() + fromNowMs).toISOString();
}

/** A random id whose prefix says what it names, such as `site_3f9a1c0b7d52e864`. */
export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(8).toString('hex')}`;
}
