import { LIMITS } from '../../../contract/limits.ts';
import type {
  IndexedDatabase,
  IndexedRecord,
  IndexedStore,
  OriginStorage,
  StorageItem,
} from '../../../contract/session.ts';
import { decode, encode, isPlain } from './encoding.ts';
import { fit, marked, recordLists } from './fit.ts';

/** For all the databases of one origin. More is mostly a cache, and would crowd out the session itself. */
const DATABASE_BUDGET = LIMITS.sessionBytes / 4;

type KeyPath = Pick<IndexedStore, 'keyPath' | 'keyPathArray'>;

/** Everything that this document's origin has stored. Nothing, if it is sandboxed away from storage. */
export async function read(): Promise<OriginStorage | undefined> {
  if (origin === 'null') return undefined;
  const names = (await indexedDB.databases()).flatMap(({ name }) => name ?? []);
  const databases = await Promise.all(names.map(readDatabase));
  return {
    origin,
    localStorage: itemsOf(localStorage),
    sessionStorage: itemsOf(sessionStorage),
    indexedDB: marked(databases, fit(recordLists(databases), DATABASE_BUDGET)),
  };
}

/** Fills the empty storage of this document's origin. */
export async function write(stored: OriginStorage): Promise<void> {
  for (const { name, value } of stored.localStorage) localStorage.setItem(name, value);
  changeSessionStorage({ set: stored.sessionStorage, removed: [] });
  await Promise.all(stored.indexedDB.map(writeDatabase));
}

export function changeSessionStorage({ set, removed }: { set: StorageItem[]; removed: StorageItem[] }): void {
  for (const { name } of removed) sessionStorage.removeItem(name);
  for (const { name, value } of set) sessionStorage.setItem(name, value);
}

export function itemsOf(storage: Storage): StorageItem[] {
  const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  return names.sort().map((name) => ({ name, value: storage.getItem(name) ?? '' }));
}

async function readDatabase(name: string): Promise<IndexedDatabase> {
  const database = await resultOf(indexedDB.open(name));
  try {
    const stores = [...database.objectStoreNames].map((store) => database.transaction(store).objectStore(store));
    return { name, version: database.version, stores: await Promise.all(stores.map(readStore)) };
  } finally {
    database.close();
  }
}

async function readStore(store: IDBObjectStore): Promise<IndexedStore> {
  const indexes = [...store.indexNames].map((name) => {
    const { keyPath, multiEntry, unique } = store.index(name);
    return { name, ...describeKeyPath(keyPath), multiEntry, unique };
  });
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const records = values.flatMap((value, index) => recordOf(store.keyPath === null ? keys[index] : undefined, value));
  return { name: store.name, autoIncrement: store.autoIncrement, ...describeKeyPath(store.keyPath), indexes, records };
}

async function writeDatabase({ name, version, stores }: IndexedDatabase): Promise<void> {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const store of stores) writeStore(opening.result, store);
  };
  (await resultOf(opening)).close();
}

function writeStore(database: IDBDatabase, stored: IndexedStore): void {
  const { autoIncrement } = stored;
  const store = database.createObjectStore(stored.name, { autoIncrement, keyPath: keyPathOf(stored) });
  for (const index of stored.indexes) store.createIndex(index.name, keyPathOf(index) ?? '', index);
  for (const record of stored.records) {
    store.put(fieldOf(record, 'value'), store.keyPath === null ? (fieldOf(record, 'key') as IDBValidKey) : undefined);
  }
}

/** A record that holds a CryptoKey or a Blob cannot be copied. Left out, the site makes a new one. */
function recordOf(key: IDBValidKey | undefined, value: unknown): IndexedRecord[] {
  try {
    return [{ ...(key !== undefined && field('key', key)), ...field('value', value) }];
  } catch {
    return [];
  }
}

function field(name: 'key' | 'value', value: unknown): IndexedRecord {
  return isPlain(value) ? { [name]: value } : { [`${name}Encoded`]: encode(value) };
}

function fieldOf(record: IndexedRecord, name: 'key' | 'value'): unknown {
  const encoded = record[`${name}Encoded`];
  return encoded === undefined ? record[name] : decode(encoded);
}

function describeKeyPath(keyPath: string | string[] | null): KeyPath {
  if (keyPath === null) return {};
  return typeof keyPath === 'string' ? { keyPath } : { keyPathArray: keyPath };
}

function keyPathOf({ keyPath, keyPathArray }: KeyPath): string | string[] | undefined {
  return keyPathArray ?? keyPath;
}

function resultOf<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
