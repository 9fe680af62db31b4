import type { OriginStorage, SessionState, StoredCookie } from '../../contract/session.ts';
import { escapeLayers } from './escapes.ts';
import { isHarmless, isJwt, isUuid, isWordAboutSignIn, kindOfName, looksRandom } from './token-shape.ts';
import { urlSecrets } from './url-secrets.ts';

/** A shorter value is too likely to turn up in a page by chance. */
export const SHORTEST_TOKEN = 8;
const SHORTEST_UNNAMED_TOKEN = 16;
const SHORTEST_SIGNED_VALUE = 32;
/** Anything longer is a cached file. */
const LONGEST_TOKEN = 32_768;
const MAX_DEPTH = 64;
/** Keys that say nothing themselves, so the name around them applies. `o`, `a` and `v` are Playwright's encoding. */
const WRAPPER_KEY = /^(?:_*value|valueEncoded|val|data|raw|current|[oav]|\d+)$/;

function parseJson(text: string): unknown {
  if (!/^\s*["[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The random parts of a compound value, since a page may show a session id without its signature. */
function partsOf(value: string): string[] {
  const parts = isJwt(value) ? value.split('.').slice(1) : value.split(/[^\w+/-]+|--/);
  return parts.filter((part) => part.length >= SHORTEST_UNNAMED_TOKEN && !isUuid(part) && looksRandom(part));
}

function isStoredToken(name: string, value: string, isNested: boolean): boolean {
  const kind = kindOfName(name);
  if (kind === 'password' || isJwt(value)) return true;
  if (kind === 'credential') return !/\s/.test(value) && !isWordAboutSignIn(name, value);
  // Cached records are full of ids and hashes, which pages and links mention too.
  if (
    kind === 'unknown' ? isNested && isUuid(value) : isNested || isUuid(value) || value.length < SHORTEST_SIGNED_VALUE
  )
    return false;
  return value.length >= SHORTEST_UNNAMED_TOKEN && looksRandom(value);
}

function* tokensInText(text: string, name: string, depth: number): Generator<string> {
  if (text.length < SHORTEST_TOKEN) return;
  const json = parseJson(text.startsWith('base64-') ? Buffer.from(text.slice(7), 'base64').toString() : text);
  if (json !== undefined) yield* tokensIn(json, name, typeof json === 'string' ? depth : depth + 1);
  if (text.length > LONGEST_TOKEN || (json !== undefined && !text.startsWith('base64-'))) return;
  const value = text.replace(/^(?:Bearer|Basic|Token) (?=\S{8,}$)/i, '');
  for (const { start, end } of urlSecrets(value)) yield value.slice(start, end);
  if (!isHarmless(value) && (value !== text || isStoredToken(name, value, depth > 0)))
    yield* [value, ...partsOf(value)];
}

function* tokensIn(value: unknown, name: string, depth: number): Generator<string> {
  if (typeof value === 'string') yield* tokensInText(value, name, depth);
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return;
  // In a pair such as { key: 'token', value: … } the name stands beside the value.
  const pair = value as Record<string, unknown>;
  const label = [pair.k, pair.key, pair.name].find((candidate) => typeof candidate === 'string') ?? name;
  const holdsTokens = /tokens?$/i.test(name);
  for (const [key, inner] of Object.entries(value)) {
    if (key === 'k' && 'v' in pair) continue;
    const inherits = WRAPPER_KEY.test(key) || (holdsTokens && /^(?:id|access|refresh)$/.test(key));
    yield* tokensIn(inner, inherits ? label : key, depth + 1);
  }
}

function* tokensInStorage({ localStorage, sessionStorage, indexedDB }: OriginStorage): Generator<string> {
  for (const { name, value } of [...localStorage, ...sessionStorage]) yield* tokensIn(value, name, 0);
  for (const store of indexedDB.flatMap((database) => database.stores)) {
    for (const { key, value, valueEncoded } of store.records) {
      yield* tokensIn(value ?? valueEncoded, typeof key === 'string' ? key : store.name, 0);
    }
  }
}

/** Cookies exist to identify, so unlike storage they count as secret unless they look like a preference. */
function isSecretCookie({ name, httpOnly }: StoredCookie, value: string): boolean {
  if (isHarmless(value)) return false;
  const kind = kindOfName(name);
  if (kind === 'password') return true;
  if (kind === 'credential') return !isWordAboutSignIn(name, value);
  if (kind === 'description') return value.length >= SHORTEST_UNNAMED_TOKEN && looksRandom(value);
  // `workspace_id` names a record that links mention. A bare `id` or `uuid` may be the session.
  if (kind === 'identifier' && name.length > 4 && !httpOnly && isUuid(value)) return false;
  if (value.length < SHORTEST_TOKEN) return false;
  const isWords = /^[\p{L}\s_,.+-]+$/u.test(value);
  if (httpOnly) return !isWords || value.length >= SHORTEST_UNNAMED_TOKEN || looksRandom(value);
  return looksRandom(value) || (value.length >= SHORTEST_UNNAMED_TOKEN && !isWords && !/\s/.test(value));
}

function* tokensInCookie(cookie: StoredCookie): Generator<string> {
  const value = cookie.value.replace(/^"(.*)"$/, '$1');
  const decoded = escapeLayers(value)[1] ?? value;
  yield* tokensIn(parseJson(decoded) ?? (decoded.startsWith('base64-') ? decoded : undefined), cookie.name, 1);
  if (!isSecretCookie(cookie, decoded)) return;
  if (decoded.length < SHORTEST_TOKEN) yield `${cookie.name}=${value}`;
  else yield* [value, decoded, ...partsOf(decoded), ...decoded.split(/[^\w-]+/).filter(isUuid)];
}

/** Sessions are never changed in place, so what an unchanged cookie or origin holds is worked out once. */
const found = new WeakMap<StoredCookie | OriginStorage, string[]>();

function tokensOf(holder: StoredCookie | OriginStorage): string[] {
  const tokens = found.get(holder) ?? [
    ...new Set('origin' in holder ? tokensInStorage(holder) : tokensInCookie(holder)),
  ];
  found.set(holder, tokens);
  return tokens;
}

/**
 * The values in a session that could stand in for its owner. Preferences, names and cached records are left out,
 * since masking them would corrupt pages. A credential too short to recognise alone is given as `name=value`.
 */
export function sessionTokens(state: SessionState): string[] {
  return [...state.cookies, ...state.origins].flatMap(tokensOf);
}
