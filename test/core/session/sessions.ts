import type { OriginStorage, SessionState, StoredCookie } from '../../../src/contract/session.ts';

export const cookie = (name: string, value: string, rest: Partial<StoredCookie> = {}): StoredCookie => ({
  name,
  value,
  domain: 'shop.example.com',
  path: '/',
  expires: -1,
  httpOnly: false,
  secure: true,
  ...rest,
});

export const withCookies = (...cookies: StoredCookie[]): SessionState => ({ cookies, origins: [] });

export const storage = (items: Record<string, string>, rest: Partial<OriginStorage> = {}): OriginStorage => ({
  origin: 'https://shop.example.com',
  localStorage: Object.entries(items).map(([name, value]) => ({ name, value })),
  sessionStorage: [],
  indexedDB: [],
  ...rest,
});

export const database = (records: object[], keyPath?: string): Pick<OriginStorage, 'indexedDB'> => ({
  indexedDB: [
    {
      name: 'db',
      version: 1,
      stores: [{ name: 'rows', autoIncrement: false, ...(keyPath && { keyPath }), indexes: [], records }],
    },
  ],
});

/** The error that a call throws. */
export function failure(call: () => unknown): Error & { code?: string } {
  try {
    call();
  } catch (error) {
    return error as Error;
  }
  throw new Error('The call did not throw.');
}
