import type { StoredCookie } from '../../../contract/session.ts';
import { sameSiteOf } from '../../../core/session/cookie.ts';
import { checkedCookie, domainFrom, expiryFrom, webUrl } from './exported-cookie.ts';
import { invalidImport } from './import-text.ts';

/** An object's properties by their names in lower case, without spaces and underscores. */
export function propertiesOf(value: unknown): Map<string, unknown> {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return new Map(entries.map(([name, inner]) => [name.toLowerCase().replace(/[ _-]/g, ''), inner]));
}

function flag(value: unknown): boolean | undefined {
  return value === undefined || value === null ? undefined : /^(?:true|1|yes)$/i.test(String(value));
}

function partitionFrom(written: unknown): Pick<StoredCookie, 'partitionKey'> {
  const parts = propertiesOf(written);
  const site = webUrl(parts.get('toplevelsite') ?? parts.get('sourceorigin') ?? written);
  return site ? { partitionKey: `${site.protocol}//${site.hostname}` } : {};
}

/**
 * One cookie as Playwright, Puppeteer, Selenium, a HAR or an extension writes it. The names that end in `raw` are
 * Cookie Quick Manager's.
 *
 * @param url where the cookie belongs if it names no domain
 */
export function cookieFromJson(entry: unknown, url: URL, place: string): StoredCookie {
  const properties = propertiesOf(entry);
  const pick = (...names: string[]): unknown =>
    names.map((name) => properties.get(name)).find((value) => value !== undefined && value !== null);
  const name = pick('name', 'nameraw', 'key');
  const value = pick('value', 'contentraw');
  // A number may have lost digits, so it is refused.
  if (typeof name !== 'string' || typeof value !== 'string') {
    throw invalidImport(`${place} needs a "name" and a "value", both in quotes. Export the cookies again.`);
  }
  const domain = String(pick('domain', 'host', 'hostraw') || (webUrl(pick('url')) ?? url).hostname);
  const hostOnly = flag(pick('hostonly', 'thisdomainonlyraw'));
  const path = String(pick('path', 'pathraw'));
  const cookie = {
    name,
    value,
    domain: domainFrom(domain, hostOnly === undefined ? undefined : !hostOnly),
    path: path.startsWith('/') ? path : '/',
    expires: flag(pick('session')) ? -1 : expiryFrom(pick('expirationdate', 'expiresraw', 'expires', 'expiry')),
    httpOnly: flag(pick('httponly', 'httponlyraw', 'ishttponly')) ?? false,
    secure: flag(pick('secure', 'sendforraw', 'issecure')) ?? false,
    ...sameSiteOf(pick('samesite', 'samesiteraw')),
    ...partitionFrom(pick('partitionkey')),
  };
  return checkedCookie(cookie, place);
}
