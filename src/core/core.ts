import type { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import type { KeyporterError } from '../contract/errors.ts';
import type { BrowserPool } from '../engines/chromium/pool.ts';
import type { Pace } from '../engines/fetch/pace.ts';
import type { LiveViews } from '../features/live-view/live-views.ts';
import type { Keyring } from './keys/keyring.ts';
import type { Dialer } from './net/dialer.ts';
import type { HttpClient } from './net/http.ts';
import type { ProviderOrigins } from './policy/password.ts';
import type { SessionSlots } from './session/open-session.ts';
import type { SiteRecord } from './sites/sites.ts';
import type { Database } from './store/database.ts';
import type { Queue } from './store/queue.ts';
import type { Signals } from './store/signals.ts';

/** What must travel up from here. */
export interface AccessEvents {
  /** A site has stopped working, and will not start again without its owner. */
  'person-needed': [site: SiteRecord, problem: KeyporterError, link?: string];
}

/** What the lease and the two engines work with. `src/main` makes one for each gateway. */
export interface Access {
  db: Database;
  /** This gateway among those that share a PostgreSQL. Null on SQLite. */
  nodeId: string | null;
  signals: Signals;
  queue: Queue;
  keyring: Keyring;
  dialer: Dialer;
  http: HttpClient;
  browsers: BrowserPool;
  slots: SessionSlots;
  pace: Pace;
  providers: ProviderOrigins;
  events: EventEmitter<AccessEvents>;
  live: LiveViews;
  log: Logger;
  /** The address at which people reach the gateway, for links and for the Host and Origin checks. */
  publicUrl(): URL;
}
