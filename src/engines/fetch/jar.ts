import { isUtf8 } from 'node:buffer';
import { getDomain } from 'tldts';
import { Cookie, canonicalDomain, defaultPath, domainMatch, pathMatch } from 'tough-cookie';
import type { SessionState, StoredCookie } from '../../contract/session.ts';
import {
  cookieFault,
  cookieKey,
  type GuessedCookie,
  isExpired,
  sameCookie,
  sameSiteOf,
} from '../../core/session/cookie.ts';

/** Chromium's limits. */
const MAX_COOKIES_PER_DOMAIN = 180;
const MAX_COOKIES = 3000;
const MAX_LIFETIME_SECONDS = 400 * 86_400;
const MAX_HEADER_LENGTH = 8192;

const NOT_ASCII = /[\x80-\uffff]/;

function isTrustworthy({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || /^(?:127(?:\.\d+){3}|\[::1\]|(?:.+\.)?localhost)$/.test(hostname);
}

function registrableDomain(host: string): string | null {
  return getDomain(host, { allowPrivateDomains: true });
}

/** A fetched page is its own top-level site. */
function partitionOf(url: URL): string {
  return `${url.protocol}//${registrableDomain(url.hostname) ?? url.hostname}`;
}

function reachesHost({ domain }: StoredCookie, host: string): boolean {
  return domain.startsWith('.') ? domainMatch(host, domain.slice(1), false) === true : domain === host;
}

/**
 * The `Cookie` header that a browser would send when a person opens this URL. Like every header in Node it has one
 * character per byte, so a value beyond ASCII is spelled in UTF-8.
 */
export function cookieHeader(state: SessionState, url: URL): string | undefined {
  const now = Date.now() / 1000;
  const { hostname, pathname } = url;
  const header = state.cookies
    .filter(
      (cookie) =>
        reachesHost(cookie, hostname) &&
        pathMatch(pathname, cookie.path) &&
        !isExpired(cookie, now) &&
        (!cookie.secure || isTrustworthy(url)) &&
        (!cookie.partitionKey || cookie.partitionKey === partitionOf(url)) &&
        !cookieFault(cookie),
    )
    .sort((a, b) => b.path.length - a.path.length)
    .map(({ name, value }) => (name ? `${name}=${value}` : value))
    .join('; ');
  return NOT_ASCII.test(header) ? Buffer.from(header).toString('latin1') : header || undefined;
}

/** The stored domain, or nothing if this host may not set a cookie for the one that it names. */
function domainFor(parsed: Cookie, host: string): string | undefined {
  if (!parsed.domain) return host;
  // The parser has taken one leading dot off.
  if (/^\.|\s/.test(parsed.domain)) return undefined;
  const named = NOT_ASCII.test(parsed.domain) ? undefined : canonicalDomain(parsed.domain);
  const site = registrableDomain(host);
  if (!named || !site) return named === host ? host : undefined;
  return domainMatch(host, named, false) && domainMatch(named, site, false) ? `.${named}` : undefined;
}

function expiryOf(parsed: Cookie, now: number): number {
  if (parsed.maxAge === null && !(parsed.expires instanceof Date)) return -1;
  const expires = parsed.maxAge === null ? Number(parsed.expires) / 1000 : now + Number(parsed.maxAge);
  return Math.max(0, Math.floor(Math.min(expires, now + MAX_LIFETIME_SECONDS)));
}

function keepsPrefixRules({ name, value, secure, domain, path }: StoredCookie): boolean {
  // A nameless cookie is sent as its bare value, which could pose as a prefixed cookie.
  if (!name) return value !== '' && !/^__(?:host|secure)-/i.test(value);
  if (/^__host-/i.test(name)) return secure && !domain.startsWith('.') && path === '/';
  return secure || !/^__secure-/i.test(name);
}

function fromHeaderBytes(header: string): string {
  if (!NOT_ASCII.test(header) || /[\u0100-\uffff]/.test(header)) return header;
  const bytes = Buffer.from(header, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : header;
}

/** The cookie that a `Set-Cookie` header stands for, or nothing if a browser would refuse it. */
function parseSetCookie(header: string, url: URL, now: number): StoredCookie | undefined {
  // The parser would read a nameless `=a=b` as `a=b`.
  const parsed =
    header.length > MAX_HEADER_LENGTH || /^\s*=[^;]*=/.test(header)
      ? undefined
      : Cookie.parse(fromHeaderBytes(header), { loose: true });
  const domain = parsed && domainFor(parsed, url.hostname);
  if (!parsed || !domain) return undefined;
  const isPartitioned = parsed.extensions?.some((attribute) => /^partitioned\b/i.test(attribute));
  const cookie: StoredCookie = {
    name: parsed.key,
    value: parsed.value,
    domain,
    path: parsed.path ?? defaultPath(url.pathname),
    expires: expiryOf(parsed, now),
    httpOnly: parsed.httpOnly,
    secure: parsed.secure,
    ...sameSiteOf(parsed.sameSite),
    ...(isPartitioned && { partitionKey: partitionOf(url) }),
  };
  if (cookie.secure ? !isTrustworthy(url) : isPartitioned || cookie.sameSite === 'None') return undefined;
  return keepsPrefixRules(cookie) && !cookieFault(cookie) ? cookie : undefined;
}

/** Plain HTTP may not replace or shadow a Secure cookie. */
function shadowsSecure(cookie: StoredCookie, cookies: StoredCookie[], host: string): boolean {
  return cookies.some(
    (old) => old.secure && old.name === cookie.name && reachesHost(old, host) && pathMatch(cookie.path, old.path),
  );
}

/** Drops the oldest cookies past the limits, HttpOnly ones last, since the login is usually among those. */
function withinLimits(cookies: StoredCookie[]): StoredCookie[] {
  if (cookies.length <= MAX_COOKIES_PER_DOMAIN) return cookies;
  const counts = new Map<string, number>();
  const kept = new Set<StoredCookie>();
  for (const cookie of cookies.toReversed().sort((a, b) => Number(b.httpOnly) - Number(a.httpOnly))) {
    const count = counts.get(cookie.domain) ?? 0;
    counts.set(cookie.domain, count + 1);
    if (count < MAX_COOKIES_PER_DOMAIN && kept.size < MAX_COOKIES) kept.add(cookie);
  }
  return cookies.filter((cookie) => kept.has(cookie));
}

/** The session after a response's `Set-Cookie` headers. It is the same object if they changed nothing. */
export function applySetCookies(state: SessionState, url: URL, setCookie: string[]): SessionState {
  if (setCookie.length === 0) return state;
  const now = Date.now() / 1000;
  const cookies = new Map<string, GuessedCookie>(state.cookies.map((cookie) => [cookieKey(cookie), cookie]));
  let hasChanged = false;
  for (const header of setCookie) {
    const cookie = parseSetCookie(header, url, now);
    if (!cookie || (!isTrustworthy(url) && shadowsSecure(cookie, state.cookies, url.hostname))) continue;
    const key = cookieKey(cookie);
    const old = cookies.get(key);
    if (isExpired(cookie, now) ? !old : old && sameCookie(old, cookie)) continue;
    // Kept beside the real cookie, the guessed one would go on being sent first, with its stale value.
    const guessedKey = cookieKey({ name: cookie.name, domain: url.hostname, path: '/' });
    if (cookies.get(guessedKey)?.guessed && !isExpired(cookie, now)) cookies.delete(guessedKey);
    cookies.set(key, cookie);
    hasChanged = true;
  }
  if (!hasChanged) return state;
  return { ...state, cookies: withinLimits([...cookies.values()].filter((cookie) => !isExpired(cookie, now))) };
}

/** Where a GET's cookies come from, and where those of its replies go. */
export interface Jar {
  readonly state: SessionState;
  update(change: (state: SessionState) => SessionState): Promise<void>;
}

/** Holds a state that is not the session's: one that is being tried, or a stranger's. */
export class LooseJar implements Jar {
  state: SessionState;

  constructor(state: SessionState) {
    this.state = state;
  }

  async update(change: (state: SessionState) => SessionState): Promise<void> {
    this.state = change(this.state);
  }
}
