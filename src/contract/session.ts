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
  /** It was too large, so some of its records are left out. */
  partial?: true;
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

/** What a site may ask a visitor for again, though they are signed in. */
export type Confirmation = 'password' | 'code';

/** What one visit to a page says about being signed in. Both engines produce it. */
export interface PageSigns {
  status: number;
  /** The host and path at which the redirects ended. */
  place: string;
  /** That is another page than the one asked for. */
  moved: boolean;
  /** A redirect led where the caller may not go, so the visit ended there. */
  blocked: boolean;
  loginForm: boolean;
  signInLink: boolean;
  signOutLink: boolean;
  challenge: boolean;
  /** The page, or a dialog over it, asks for this and nothing else. So does a sign-in that takes no username. */
  confirmation?: Confirmation | undefined;
  /** In the browser, the site answered a script's request for data with 401. */
  dataRefused?: boolean;
  /** The page says that it holds back the rest of its text. */
  teaser?: boolean;
  /** Its first heading says that the site is closed for a while. */
  maintenance?: boolean;
  /** Characters of visible text, or 0 if they were not counted. */
  textLength: number;
}

/** A page that is known to tell signed in from signed out (promise 5). */
export type Probe = GetProbe | BrowserProbe;

export interface GetProbe {
  by: 'get';
  url: string;
  signedIn: PageSigns;
  signedOut: PageSigns;
}

/** For sites that show the difference only once their scripts have run. Sessions stored by 0.1.0 lack the two views. */
export interface BrowserProbe extends Partial<Pick<GetProbe, 'signedIn' | 'signedOut'>> {
  by: 'browser';
  url: string;
  /** Signed in, the page got all the data that it asked for. So a refusal there means that the session has ended. */
  getsAllData?: boolean;
}

export function lacksRecords({ origins }: SessionState): boolean {
  return origins.some(({ indexedDB }) => indexedDB.some(({ partial }) => partial));
}

export const LACKS_RECORDS =
  "This site's database in the browser was too large to store whole. What it kept only there may be missing.";
