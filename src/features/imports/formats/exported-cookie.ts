import { domainToASCII } from 'node:url';
import type { StoredCookie } from '../../../contract/session.ts';
import { cookieFault, type GuessedCookie } from '../../../core/session/cookie.ts';
import { invalidImport, requireUtf8 } from './import-text.ts';

const SECONDS_FROM_1601_TO_1970 = 11_644_473_600;

/** Unix seconds from a date, or from seconds, milliseconds or Chromium's microseconds. NaN if it is none of these. */
export function expiryFrom(written: unknown): number {
  const text = String(written ?? '').trim();
  if (/^(?:|session|infinity)$/i.test(text)) return -1;
  const number = Number(text);
  if (Number.isNaN(number)) {
    const seconds = /\d\d:\d\d|^\d{4}-/.test(text) ? Math.floor(Date.parse(text) / 1000) : Number.NaN;
    return seconds <= 0 ? -1 : seconds;
  }
  if (number <= 0 || number > 1e18) return -1;
  return Math.floor(number > 1e16 ? number / 1e6 - SECONDS_FROM_1601_TO_1970 : number > 1e12 ? number / 1000 : number);
}

/** The stored form of a domain that an export may have written with a scheme, a port or capitals. Empty if invalid. */
export function domainFrom(written: string, includesSubdomains?: boolean): string {
  const domain = written.trim().replace(/^https?:\/\//i, '');
  const host = domainToASCII(domain.replace(/^\.|(?::\d+)?\/?$/g, ''));
  if (!/^(?:[\w.-]+|\[[\da-f:]+\])$/.test(host)) return '';
  const isAddress = /^[\d.]+$|^\[/.test(host);
  return (includesSubdomains ?? domain.startsWith('.')) && !isAddress ? `.${host}` : host;
}

/**
 * Lets a cookie through only if it is safe to put into a header.
 *
 * @param place where it stands in the file, such as `The cookie on line 4`
 */
export function checkedCookie<T extends StoredCookie>(cookie: T, place: string): T {
  requireUtf8(cookie.name + cookie.value, place);
  const fault =
    cookieFault(cookie) ??
    (cookie.domain ? undefined : 'has no valid domain') ??
    (Number.isNaN(cookie.expires) ? 'has an expiry that is neither a Unix time nor a date' : undefined);
  if (fault) throw invalidImport(`${place} ${fault}. Export the cookies again, and leave the file as it is.`);
  return cookie;
}

/** The cookies of a `Cookie` header. It does not say where they apply, so each is given the whole of the URL's host. */
export function cookiesInHeader(header: string, url: URL, place: string): GuessedCookie[] {
  const scope = { domain: url.hostname, path: '/', expires: -1, httpOnly: false, secure: url.protocol === 'https:' };
  return (
    header
      .split(';')
      .filter((pair) => pair.trim() !== '')
      .map((pair) => checkedCookie({ ...splitPair(pair), ...scope, guessed: true as const }, place))
      // Of two cookies with one name the first is the more specific, and the later one in a session wins.
      .filter(firstOfEach(({ name }) => name))
  );
}

/** A filter that lets the first cookie with each key through. */
export function firstOfEach(keyOf: (cookie: StoredCookie) => string): (cookie: StoredCookie) => boolean {
  const seen = new Set<string>();
  return (cookie) => !seen.has(keyOf(cookie)) && Boolean(seen.add(keyOf(cookie)));
}

/** A web address, or nothing for any other text. */
export function webUrl(text: unknown): URL | undefined {
  return typeof text === 'string' && /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** Splits `name=value`. Without `=` it is all value, as in browsers. */
function splitPair(pair: string): Pick<StoredCookie, 'name' | 'value'> {
  const equals = pair.indexOf('=');
  return { name: pair.slice(0, Math.max(equals, 0)).trim(), value: pair.slice(equals + 1).trim() };
}
