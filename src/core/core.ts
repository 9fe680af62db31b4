import type { Logger } from 'pino';
import { EventBus } from './events.ts';
import type { Keyring } from './keys/keyring.ts';
import { Sealer } from './keys/sealer.ts';
import { type Lease, type LeaseRequest, leaseSite } from './lease/lease.ts';
import type { Dialer } from './net/dialer.ts';
import type { Caller, Narrower } from './policy/lease.ts';
import type { OpenSessions } from './session/open-session.ts';
import { type LoginEntry, openLogin, sealLogin } from './sites/logins.ts';
import type { SiteRecord } from './sites/sites.ts';
import { isSqlite } from './store/catalog.ts';
import type { Claims } from './store/claims.ts';
import type { Database } from './store/database.ts';
import { Signals } from './store/signals.ts';
import type { LoginRow } from './store/tables.ts';

/** What the engines, the tools and the features are given of the core. The keyring is not in it. */
export interface Core {
  db: Database;
  /** This gateway among those that share a PostgreSQL. Null on SQLite. */
  nodeId: string | null;
  signals: Signals;
  claims: Claims;
  /** Aborts when the gateway begins to stop. It takes on no more work of its own accord then. */
  stopping: AbortSignal;
  events: EventBus;
  dialer: Dialer;
  log: Logger;
  /** Asked at every call of every caller, beside the caller's own `narrow`. */
  narrowers: Narrower[];
  /** The only way to a site's secrets (promise 2). */
  lease(caller: Caller, request: LeaseRequest): Promise<Lease>;
  sealLogin(db: Database, site: SiteRecord, storedBy: string, input: LoginEntry): Promise<LoginRow>;
  /** What a login is made of, without any value. */
  loginParts(db: Database, login: LoginRow): Promise<{ fields: string[]; hasPassword: boolean }>;
  screenshots: Sealer<'screenshots'>;
  /** The address at which people reach the gateway, for links and for the Host and Origin checks. */
  publicUrl(): URL;
}

/** Puts the keyring behind the few operations that need it. */
export function createCore(
  given: Pick<Core, 'db' | 'claims' | 'stopping' | 'dialer' | 'log' | 'publicUrl'>,
  keyring: Keyring,
  sessions: OpenSessions,
): Core {
  const { db, claims } = given;
  const narrowers: Narrower[] = [];
  return {
    ...given,
    nodeId: isSqlite(db) ? null : claims.holder,
    signals: new Signals(),
    events: new EventBus(),
    narrowers,
    lease: (caller, request) => leaseSite({ db, narrowers, keyring, sessions }, caller, request),
    sealLogin: (tx, ...login) => sealLogin(tx, keyring, ...login),
    async loginParts(tx, login) {
      const { fields, hasPassword } = await openLogin(tx, keyring, login);
      return { fields: Object.keys(fields), hasPassword };
    },
    screenshots: new Sealer(keyring, db, ['screenshots']),
  };
}
