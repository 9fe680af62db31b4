import { EMPTY_SESSION, type SessionState, type StoredCookie } from '../../../contract/session.ts';
import { cookieKey, type GuessedCookie } from '../../../core/session/cookie.ts';
import { applySetCookies } from '../../../engines/fetch/jar.ts';
import { cookiesInHeader, firstOfEach, webUrl } from './exported-cookie.ts';
import { invalidImport } from './import-text.ts';
import { cookieFromJson, propertiesOf } from './json-cookie.ts';

function listIn(holder: unknown, name: string): unknown[] {
  const list = propertiesOf(holder).get(name);
  return Array.isArray(list) ? list : [];
}

/** Firefox puts all of a response's Set-Cookie headers into one value, a line each. */
function headersIn(message: unknown, wanted: string): string[] {
  return (listIn(message, 'headers') as ({ name?: unknown; value?: unknown } | null)[]).flatMap((header) =>
    typeof header?.value === 'string' && String(header.name).toLowerCase() === wanted ? header.value.split('\n') : [],
  );
}

/** Chrome lists each cookie with its domain and path. Other browsers give only what the header says. */
function sentCookies(request: unknown, url: URL, place: string): GuessedCookie[] {
  const listed = listIn(request, 'cookies');
  const header = headersIn(request, 'cookie').join('; ');
  if (header && !propertiesOf(listed[0]).get('domain')) return cookiesInHeader(header, url, place);
  return listed.map((entry) => cookieFromJson(entry, url, place));
}

/** A guessed cookie takes the domain and path of the known one that it must have come from. */
function withSent(state: SessionState, sent: GuessedCookie[]): SessionState {
  if (sent.length === 0) return state;
  const cookies = new Map(state.cookies.map((cookie) => [cookieKey(cookie), cookie]));
  const byName = new Map(state.cookies.map((cookie) => [cookie.name, cookie]));
  for (const cookie of sent) {
    const known = cookie.guessed && byName.get(cookie.name);
    const merged = known && isUnder(cookie.domain, known) ? { ...known, value: cookie.value } : cookie;
    cookies.set(cookieKey(merged), merged);
  }
  return { ...state, cookies: [...cookies.values()] };
}

function isUnder(host: string, { domain }: StoredCookie): boolean {
  return domain.startsWith('.') ? `.${host}`.endsWith(domain) : host === domain;
}

/** Replays a HAR's requests and responses, to get the cookies that the browser held at the end. */
export function parseHar(log: unknown): SessionState {
  let state = EMPTY_SESSION;
  let userAgent: string | undefined;
  // A request that was already under way when a cookie rotated still carries the old value, and must not restore it.
  const isNew = firstOfEach(({ name, value, domain }) => `${domain};${name};${value}`);
  for (const [index, entry] of listIn(log, 'entries').entries()) {
    const parts = propertiesOf(entry);
    const request = parts.get('request');
    const url = webUrl(propertiesOf(request).get('url'));
    if (!url) continue;
    userAgent = headersIn(request, 'user-agent')[0] ?? userAgent;
    state = withSent(state, sentCookies(request, url, `A cookie of request ${index + 1}`).filter(isNew));
    state = applySetCookies(state, url, headersIn(parts.get('response'), 'set-cookie'));
  }
  if (state.cookies.length > 0) return { ...state, userAgent };
  throw invalidImport(
    'The HAR holds no cookies. Chrome and Edge leave them out unless you choose "Export HAR (with sensitive data)".',
  );
}
