import { isDeepStrictEqual } from 'node:util';
import type {
  IndexedDatabase,
  IndexedRecord,
  IndexedStore,
  OriginStorage,
  SessionState,
  StorageItem,
  StoredCookie,
} from '../../contract/session.ts';
import { cookieKey, sameCookie } from './cookie.ts';

interface Rules<T> {
  key(item: T): string;
  same?(a: T, b: T): boolean;
  /** For an item with parts: the item without them, and how to merge them. Otherwise mine replaces theirs. */
  parts?: { emptied(item: T): T; merge(base: T, mine: T, theirs: T): T };
}

/** What becomes of one item that mine added, changed or deleted. */
function resolve<T>(base: T | undefined, mine: T | undefined, theirs: T | undefined, rules: Rules<T>): T | undefined {
  const { same = isDeepStrictEqual, parts } = rules;
  if (!theirs && (!base || !mine || !parts)) return mine;
  if (!mine && base && theirs && same(base, theirs)) return undefined;
  if (!parts) return !mine || (theirs && same(mine, theirs)) ? theirs : mine;
  const empty = parts.emptied((mine ?? theirs) as T);
  const merged = parts.merge(base ?? empty, mine ?? empty, theirs ?? empty);
  if (theirs && same(merged, theirs)) return theirs;
  return same(merged, empty) && !(mine && theirs) ? undefined : merged;
}

/** Returns `theirs` itself if nothing changes. */
function mergeLists<T>(base: T[], mine: T[], theirs: T[], rules: Rules<T>): T[] {
  if (base === mine) return theirs;
  const { key, same = isDeepStrictEqual } = rules;
  const byKey = (items: T[]): Map<string, T> => new Map(items.map((item) => [key(item), item]));
  const [before, after, merged] = [byKey(base), byKey(mine), byKey(theirs)];
  let hasChanged = false;
  for (const id of new Set([...before.keys(), ...after.keys()])) {
    const [old, own, other] = [before.get(id), after.get(id), merged.get(id)];
    if (old && own && same(old, own)) continue;
    const item = resolve(old, own, other, rules);
    if (item) merged.set(id, item);
    else merged.delete(id);
    hasChanged ||= item !== other;
  }
  return hasChanged ? [...merged.values()] : theirs;
}

const COOKIES: Rules<StoredCookie> = { key: cookieKey, same: sameCookie };
const ITEMS: Rules<StorageItem> = { key: (item) => item.name };

/** A property of a plain value, or of one in Playwright's encoding, which lists properties as `{ o: [{ k, v }] }`. */
function propertyOf(holder: unknown, name: string, isEncoded: boolean): unknown {
  if (!isEncoded) return (holder as Record<string, unknown> | undefined)?.[name];
  const properties = (holder as { o?: unknown } | undefined)?.o;
  return Array.isArray(properties) ? properties.find((property) => property?.k === name)?.v : undefined;
}

/** A store with a key path keeps each record's key inside its value. */
function recordKey(record: IndexedRecord, { keyPath, keyPathArray }: IndexedStore): string {
  const value = record.valueEncoded ?? record.value;
  const step = (holder: unknown, name: string): unknown => propertyOf(holder, name, record.valueEncoded !== undefined);
  const inner = (keyPathArray ?? (keyPath ? [keyPath] : [])).map((path) => path.split('.').reduce(step, value));
  const hasInnerKey = inner.length > 0 && !inner.includes(undefined);
  return JSON.stringify(hasInnerKey ? inner : (record.key ?? record.keyEncoded ?? record));
}

const STORES: Rules<IndexedStore> = {
  key: (store) => store.name,
  parts: {
    emptied: (store) => ({ ...store, records: [] }),
    merge: (base, mine, theirs) => ({
      ...mine,
      records: mergeLists(base.records, mine.records, theirs.records, { key: (record) => recordKey(record, mine) }),
    }),
  },
};

const DATABASES: Rules<IndexedDatabase> = {
  key: (database) => database.name,
  parts: {
    emptied: (database) => ({ ...database, stores: [] }),
    merge: (base, mine, theirs) => ({
      name: mine.name,
      version: Math.max(mine.version, theirs.version),
      stores: mergeLists(base.stores, mine.stores, theirs.stores, STORES),
    }),
  },
};

const ORIGINS: Rules<OriginStorage> = {
  key: (storage) => storage.origin,
  parts: {
    emptied: ({ origin }) => ({ origin, localStorage: [], sessionStorage: [], indexedDB: [] }),
    merge: (base, mine, theirs) => ({
      origin: mine.origin,
      localStorage: mergeLists(base.localStorage, mine.localStorage, theirs.localStorage, ITEMS),
      sessionStorage: mergeLists(base.sessionStorage, mine.sessionStorage, theirs.sessionStorage, ITEMS),
      indexedDB: mergeLists(base.indexedDB, mine.indexedDB, theirs.indexedDB, DATABASES),
    }),
  },
};

/**
 * Applies what changed from `base` to `mine` onto `theirs`, cookie by cookie, key by key and record by record.
 * Where both changed the same one, mine wins unless it only deleted it. Returns `theirs` itself if nothing changes.
 *
 * @param base the session that a run was given
 * @param mine the session as that run left it
 * @param theirs the session that is stored now
 */
export function mergeSessions(base: SessionState, mine: SessionState, theirs: SessionState): SessionState {
  const cookies = mergeLists(base.cookies, mine.cookies, theirs.cookies, COOKIES);
  const origins = mergeLists(base.origins, mine.origins, theirs.origins, ORIGINS);
  const userAgent = mine.userAgent && mine.userAgent !== base.userAgent ? mine.userAgent : theirs.userAgent;
  if (cookies === theirs.cookies && origins === theirs.origins && userAgent === theirs.userAgent) return theirs;
  return { cookies, origins, ...(userAgent && { userAgent }) };
}
