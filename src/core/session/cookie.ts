import type { StoredCookie } from '../../contract/session.ts';

/** Browsers' limits: name and value together, and each attribute. */
const MAX_PAIR_LENGTH = 4096;
const MAX_ATTRIBUTE_LENGTH = 1024;

/** A cookie known only from a request, whose real domain and path are unknown until the site sets it again. */
export interface GuessedCookie extends StoredCookie {
  guessed?: true;
}

type CookieIdentity = Pick<StoredCookie, 'name' | 'domain' | 'path' | 'partitionKey'>;

/** What makes two cookies the same one, so that the later replaces the earlier. */
export function cookieKey({ name, domain, path, partitionKey }: CookieIdentity): string {
  return `${name};${domain};${path};${partitionKey ?? ''}`;
}

/** Whether two cookies with the same key also agree on everything else. */
export function sameCookie(a: StoredCookie, b: StoredCookie): boolean {
  return (
    a.value === b.value &&
    Math.trunc(a.expires) === Math.trunc(b.expires) &&
    a.httpOnly === b.httpOnly &&
    a.secure === b.secure &&
    a.sameSite === b.sameSite
  );
}

/** @param now Unix seconds */
export function isExpired({ expires }: StoredCookie, now: number): boolean {
  return expires !== -1 && expires <= now;
}

/** Why a cookie may not go into a header, if it may not. A line break or `;` would add a header or a cookie. */
export function cookieFault({ name, value, path }: StoredCookie): string | undefined {
  if (/[^\x20-\x7e\x80-\uffff]|;/.test(name + value + path) || (name || value).includes('=')) {
    return 'has a line break, a control character or a separator in it';
  }
  if (name.length + value.length > MAX_PAIR_LENGTH || path.length > MAX_ATTRIBUTE_LENGTH) {
    return `is longer than the ${MAX_PAIR_LENGTH} characters that browsers allow`;
  }
  return undefined;
}

/** A `SameSite` value in any of the spellings that servers and exports use. */
export function sameSiteOf(written: unknown): Pick<StoredCookie, 'sameSite'> {
  const word = String(written).toLowerCase();
  if (word === 'strict') return { sameSite: 'Strict' };
  if (word === 'lax') return { sameSite: 'Lax' };
  return word === 'none' || word === 'no_restriction' ? { sameSite: 'None' } : {};
}
