import type { OriginStorage, SessionState, StoredCookie } from '../../contract/session.ts';
import { escapeLayers } from './escapes.ts';
import { SHORTEST_NEEDLE } from './needle.ts';
import { isHarmless, isWordAboutSignIn, kindOfName, namesSession } from './token-shape.ts';
import { urlSecrets } from './url-secrets.ts';
import { fieldsOf, isJwt, isRecordIds, isUnguessable, isUuid, parseJson } from './value-shape.ts';

/** In storage, which is full of cached words, a shorter value is too likely to turn up in a page by chance. */
const SHORTEST_NESTED_TOKEN = 8;
const SHORTEST_UNNAMED = 16;
const SHORTEST_SIGNED_VALUE = 32;
/** Anything longer is a cached file. */
const LONGEST_TOKEN = 32_768;
const MAX_DEPTH = 64;
/** Keys that say nothing themselves, so the name around them applies. `o`, `a` and `v` are Playwright's encoding. */
const WRAPPER_KEY = /^(?:_*value|valueEncoded|val|data|raw|current|[oav]|\d+)$/;
/** An id of whoever holds the cookie, or of nothing in particular, may be all that the site asks for. */
const NAMES_HOLDER = /^\W*_*(?:u?u?id|guid)$|user|member|visitor|guest|client|device|browser|login|hash|sha$/i;
const COULD_BE_ID = /^(?=.*\d)\w{8,}$|^(?=.*[a-z][A-Z\d])[\w+/=-]{12,}$/;

/** Whether a value can act as a credential. It is nested if it is only a part of what a cookie or a key holds. */
type Judge = (name: string, value: string, isNested: boolean) => boolean;

/** The random parts of a compound value, since a page may show a session id without its signature. */
function partsOf(value: string): string[] {
  const parts = isJwt(value) ? value.split('.').slice(1) : value.split(/[^\w+/-]+|--|(?<=^[\da-f]{32,64})-/);
  return parts.filter((part) => part.length >= SHORTEST_UNNAMED && !isUuid(part) && isUnguessable(part));
}

const isStoredToken: Judge = (name, value, isNested) => {
  const kind = kindOfName(name);
  if (value.length < SHORTEST_NESTED_TOKEN && (isNested || !namesSession(name))) return false;
  if (kind === 'password') return true;
  if (/[\s<>]/.test(value)) return false;
  if (kind === 'credential') return !isWordAboutSignIn(name, value);
  if (kind === 'record' && isRecordIds(value)) return false;
  // Cached records are full of ids and hashes, which pages and links mention too.
  const isId = isUuid(value);
  if (kind === 'unknown' ? isNested && isId : isNested || isId || value.length < SHORTEST_SIGNED_VALUE) return false;
  return value.length >= SHORTEST_UNNAMED && isUnguessable(value);
};

/** A cookie is a credential if its name says so, or if it cannot be guessed and is not named as a record's id. */
function cookieJudge(cookie: StoredCookie, inDoubt: boolean): Judge {
  const isInToken = kindOfName(cookie.name) === 'credential';
  return (name, value, isNested) => {
    const kind = kindOfName(name);
    if (kind === 'password') return true;
    if (kind === 'credential') return !isWordAboutSignIn(name, value);
    const isHolder = NAMES_HOLDER.test(name) && (!isNested || isInToken || !/id$/i.test(name));
    if (!isUnguessable(value))
      return inDoubt && cookie.httpOnly && (kind === 'unknown' || /^u?id$/i.test(name)) && COULD_BE_ID.test(value);
    if (!isRecordIds(value)) return true;
    const isId = isUuid(value);
    // A name such as `openproject` may be the application's own.
    if (kind === 'record') return inDoubt && cookie.httpOnly && !isNested && !isId && /^[a-z]+$/i.test(name);
    const mayBeRecord = kind === 'identifier' || /customer$|account$/i.test(name) || (isNested && isId && !isInToken);
    if (mayBeRecord && isId && !cookie.httpOnly && name.length > 4) return false;
    return !mayBeRecord || isHolder || (inDoubt && (cookie.httpOnly || !isNested));
  };
}

function* tokensInText(text: string, name: string, depth: number, isToken: Judge): Generator<string> {
  if (text.length < SHORTEST_NEEDLE) return;
  const json = parseJson(text);
  if (json !== undefined) yield* tokensIn(json, name, typeof json === 'string' ? depth : depth + 1, isToken);
  if (text.length > LONGEST_TOKEN || (json !== undefined && !text.startsWith('base64-'))) return;
  const value = text.replace(/^(?:Bearer|Basic|Token) (?=\S{8,}$)/i, '');
  for (const { start, end } of urlSecrets(value)) yield value.slice(start, end);
  if (!isHarmless(name, value) && (value !== text || isJwt(value) || isToken(name, value, depth > 0)))
    yield* [value, ...partsOf(value)];
}

function* tokensIn(value: unknown, name: string, depth: number, isToken: Judge = isStoredToken): Generator<string> {
  if (typeof value === 'string' || (typeof value === 'number' && namesSession(name)))
    yield* tokensInText(String(value), name, depth, isToken);
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return;
  // In a pair such as { key: 'token', value: … } the name stands beside the value.
  const pair = value as Record<string, unknown>;
  const label = [pair.k, pair.key, pair.name].find((candidate) => typeof candidate === 'string') ?? name;
  const holdsTokens = /(?:tokens?|session)$/i.test(name);
  for (const [key, inner] of Object.entries(value)) {
    if (key === 'k' && 'v' in pair) continue;
    const own = holdsTokens && /^(?:id|access|refresh)$/.test(key) ? name : key;
    yield* tokensIn(inner, WRAPPER_KEY.test(key) ? label : own, depth + 1, isToken);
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

function tokensInCookie(cookie: StoredCookie, inDoubt: boolean): string[] {
  const { name } = cookie;
  const isToken = cookieJudge(cookie, inDoubt);
  const value = cookie.value.replace(/^"(.*)"$/, '$1');
  const decoded = escapeLayers(value)[1] ?? value;
  if (decoded.length < SHORTEST_NEEDLE)
    return !isHarmless(name, decoded) && isToken(name, decoded, false) ? [`${name}=${value}`] : [];
  const kind = kindOfName(name);
  const inner = fieldsOf(decoded);
  const tokens = [...tokensIn(inner ?? decoded, name, 0, isToken)];
  // What holds a credential is one too. Its other parts may be data.
  if (inner ? tokens.length === 0 && kind !== 'credential' : !tokens.includes(decoded)) return tokens;
  const ids = inner || kind === 'record' ? [] : decoded.split(/[^\w-]+/).filter(isUuid);
  // Express and others sign an id that may be short.
  const signed = kind === 'credential' ? (/^s:([^.]{6,})\./.exec(decoded)?.slice(1) ?? []) : [];
  return [value, decoded, ...tokens, ...ids, ...signed];
}

/** Sessions are never changed in place, so what an unchanged cookie or origin holds is worked out once. */
const found = { strict: new WeakMap<object, string[]>(), lenient: new WeakMap<object, string[]>() };

/** Whether a session has a cookie that is plainly the one that signs it in. */
export function hasSessionCookie({ cookies }: SessionState): boolean {
  return cookies.some(({ name, value, httpOnly }) => httpOnly && namesSession(name) && isUnguessable(value));
}

/**
 * The values in a session that could stand in for its owner. Preferences, names, numbers and ids of records are left
 * out, since masking them would corrupt pages. A credential too short to recognise alone is given as `name=value`.
 *
 * @param inDoubt Whether to count an id or number that is data beside a session cookie, but may be the only session.
 */
export function sessionTokens(state: SessionState, inDoubt = true): string[] {
  const known = inDoubt ? found.strict : found.lenient;
  return [...state.cookies, ...state.origins].flatMap((holder) => {
    const tokens = known.get(holder) ?? [
      ...new Set('origin' in holder ? tokensInStorage(holder) : tokensInCookie(holder, inDoubt)),
    ];
    known.set(holder, tokens);
    return tokens;
  });
}
