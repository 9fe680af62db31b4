export interface StoredCookie {
  name: string;
  value: string;
  /** A leading dot means that subdomains receive it too; without one it is for that host only. */
  domain: string;
  path: string;
  /** Unix seconds, or -1 for a cookie with no expiry. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: 'Strict' | 'Lax' | 'None';
  /** Set on a partitioned cookie: the top-level site that it belongs to, such as `https://example.com`. */
  partitionKey?: string;
}

export interface StorageItem {
  name: string;
  value: string;
}

/** Keys and values are in Playwright's storage-state form: plain JSON, or `…Encoded` when JSON cannot hold them. */
export interface IndexedRecord {
  key?: unknown;
  keyEncoded?: unknown;
  value?: unknown;
  valueEncoded?: unknown;
}

export interface IndexedStore {
  name: string;
  autoIncrement: boolean;
  keyPath?: string;
  keyPathArray?: string[];
  indexes: { name: string; keyPath?: string; keyPathArray?: string[]; multiEntry: boolean; unique: boolean }[];
  records: IndexedRecord[];
}

export interface IndexedDatabase {
  name: string;
  version: number;
  stores: IndexedStore[];
}

export interface OriginStorage {
  origin: string;
  localStorage: StorageItem[];
  sessionStorage: StorageItem[];
  indexedDB: IndexedDatabase[];
}

/** Everything that a browser keeps for a site. Both engines read and write this one shape. */
export interface SessionState {
  cookies: StoredCookie[];
  origins: OriginStorage[];
  /** The browser that made the session. Some sites end a session when this changes. */
  userAgent?: string;
}

export const EMPTY_SESSION: SessionState = { cookies: [], origins: [] };
