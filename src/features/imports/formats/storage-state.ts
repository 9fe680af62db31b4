import { z } from 'zod';
import type { IndexedRecord, OriginStorage, SessionState } from '../../../contract/session.ts';
import { webUrl } from './exported-cookie.ts';
import { invalidImport } from './import-text.ts';
import { cookieFromJson, propertiesOf } from './json-cookie.ts';

const MAX_DEPTH = 500;

function pairsOf(items: unknown[]): unknown[][] {
  return items.flatMap((item, at) => (at % 2 === 0 ? [[item, items[at + 1]]] : []));
}

/** References name containers by the order in which they open, which `ids` counts. */
function spelledOut(value: unknown, ids = { last: 0 }, depth = 0): unknown {
  if (!Array.isArray(value)) return value;
  if (depth > MAX_DEPTH)
    throw invalidImport('An IndexedDB record is nested too deeply. Save the state without IndexedDB.');
  const id = ++ids.last;
  const items = value.slice(1).map((item) => spelledOut(item, ids, depth + 1));
  switch (value[0]) {
    case 'a':
      return { a: items, id };
    case 'o':
      return { o: pairsOf(items).map(([k, v]) => ({ k, v })), id };
    case 'm':
      return { m: { a: pairsOf(items).map((a) => ({ a })) }, id };
    case 's':
      return { s: { a: items }, id };
    default:
      throw invalidImport('An IndexedDB record is in an unknown encoding. Save the state without IndexedDB.');
  }
}

/**
 * Newer versions of Playwright encode an object as `['o', key, value, …]`, and older ones as `{ o: [{ k, v }] }`.
 * A stored session always has the older form.
 */
function inStoredEncoding(record: IndexedRecord): IndexedRecord {
  const { keyEncoded, valueEncoded } = record;
  return {
    ...record,
    ...(keyEncoded !== undefined && { keyEncoded: spelledOut(keyEncoded) }),
    ...(valueEncoded !== undefined && { valueEncoded: spelledOut(valueEncoded) }),
  };
}

/** Playwright lists names and values. Scripts for Puppeteer tend to save the storage object as it is. */
const items = z
  .union([
    z.array(z.object({ name: z.string(), value: z.string() })),
    z.record(z.string(), z.string()).transform((all) => Object.entries(all).map(([name, value]) => ({ name, value }))),
  ])
  .nullish()
  .transform((list) => list ?? []);

const keyed = { name: z.string(), keyPath: z.string().optional(), keyPathArray: z.array(z.string()).optional() };
const anything = z.unknown().optional();
const store = z.object({
  ...keyed,
  autoIncrement: z.boolean().default(false),
  indexes: z
    .array(z.object({ ...keyed, multiEntry: z.boolean().default(false), unique: z.boolean().default(false) }))
    .default([]),
  records: z.array(
    z
      .object({ key: anything, keyEncoded: anything, value: anything, valueEncoded: anything })
      .transform(inStoredEncoding),
  ),
});

const originStorage = z.object({
  origin: z.string(),
  localStorage: items,
  sessionStorage: items,
  indexedDB: z
    .array(
      z.object({
        name: z.string(),
        version: z.int().positive(),
        stores: z.array(store),
        partial: z.literal(true).exactOptional(),
      }),
    )
    .default([]),
});

function storageFrom(entry: unknown, index: number): OriginStorage[] {
  const { data, error } = originStorage.safeParse(entry);
  if (!data) {
    // Deeper parts of the path could be the file's own keys.
    const part = String(error.issues[0]?.path[0] ?? 'origin');
    throw invalidImport(`Origin ${index + 1} has a missing or malformed "${part}". Save the state again.`);
  }
  const origin = webUrl(data.origin)?.origin;
  return origin ? [{ ...data, origin }] : [];
}

function listFrom(value: unknown, name: string): unknown[] {
  if (value === undefined || value === null || Array.isArray(value)) return value ?? [];
  throw invalidImport(`"${name}" must be a list. Export the session again.`);
}

/** Reads a list of cookies, or an object with `cookies` and perhaps storage. */
export function parseStorageState(json: unknown, siteUrl: URL): SessionState {
  const isOneCookie = propertiesOf(json).has('value');
  const parts = propertiesOf(Array.isArray(json) || isOneCookie ? { cookies: [json].flat() } : json);
  const url = webUrl(parts.get('url') ?? parts.get('origin')) ?? siteUrl;
  const [localStorage, sessionStorage] = [parts.get('localstorage'), parts.get('sessionstorage')];
  const own = localStorage || sessionStorage ? [{ origin: url.origin, localStorage, sessionStorage }] : [];
  const userAgent = parts.get('useragent');
  return {
    cookies: listFrom(parts.get('cookies'), 'cookies').map((entry, index) =>
      cookieFromJson(entry, url, `Cookie ${index + 1} in the list`),
    ),
    origins: [...listFrom(parts.get('origins'), 'origins'), ...own].flatMap(storageFrom),
    userAgent: typeof userAgent === 'string' ? userAgent : undefined,
  };
}
