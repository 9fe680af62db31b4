import type { Core } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { HttpClient } from '../../core/net/http.ts';
import type { OpenSession } from '../../core/session/open-session.ts';
import { idList } from '../../core/store/database.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import { GIVES_WAY_MS } from '../chromium/places.ts';
import type { BrowserPool } from '../chromium/pool.ts';
import { Homes } from './homes.ts';
import { type LivingParts, LivingSession } from './living.ts';

const WATCH_MS = 750;
/** A browser without windows is kept warm for this long, and only so many are. */
const WARM_MS = 10 * 60_000;
const MOST_WARM = 8;
/** One that only signed in waits this long for an agent. Among several nodes it does not, as it would draw all GETs to its own. */
const UNBROWSED_MS = 30_000;

/** The sessions in use on this node. */
export class LivingSessions {
  readonly homes: Homes;
  readonly #parts: LivingParts;
  readonly #bySession = new WeakMap<OpenSession, LivingSession>();
  readonly #timer: Timer;

  constructor(core: Core, browsers: BrowserPool, http: HttpClient) {
    this.homes = new Homes(core);
    this.#parts = { ...core, browsers, http, homes: this.homes, awake: new Map() };
    this.#timer = repeat(core.log, 'watching browsers', WATCH_MS, () => this.#watch());
  }

  of({ session }: Lease): LivingSession {
    const living = this.#bySession.get(session) ?? new LivingSession(this.#parts, session);
    this.#bySession.set(session, living);
    return living;
  }

  /** Stores what the open windows hold. */
  async close(): Promise<void> {
    await this.#timer.close();
    await Promise.all([...this.#parts.awake.values()].map((living) => living.rest()));
  }

  async #watch(): Promise<void> {
    const { awake, nodeId } = this.#parts;
    await this.homes.releaseUnused((id) => awake.has(id));
    if (awake.size === 0) return;
    // A script may set a cookie at any time, and nothing tells of that.
    for (const living of awake.values()) void living.exchangeCookies();
    const warm = [...awake.values()].filter(({ tenants }) => tenants.size === 0).sort((a, b) => b.usedAt - a.usedAt);
    for (const [place, living] of warm.entries()) {
      const keptMs = living.isBrowsed ? WARM_MS : nodeId === null ? UNBROWSED_MS : 0;
      if (place >= MOST_WARM || performance.now() - living.usedAt > keptMs)
        void living.rest(() => living.tenants.size === 0);
    }
    await this.#followStore([...awake.values()]);
    for (const id of await this.homes.wanted()) {
      const living = awake.get(id);
      void living?.rest(() => [...living.tenants].every(({ idleMs, hasDraft }) => idleMs >= GIVES_WAY_MS && !hasDraft));
    }
  }

  /** A session may be reset, replaced or revoked on any node. */
  async #followStore(all: LivingSession[]): Promise<void> {
    const { db } = this.#parts;
    const ids = idList(all.map(({ session }) => session.address.id));
    const stamps = await db
      .selectFrom('sessions')
      .select(['id', 'generation', 'version'])
      .where('id', 'in', ids)
      .execute();
    const logins = await db.selectFrom('logins').select('id').where('id', 'in', ids).execute();
    for (const living of all) {
      const isOwn = ({ id }: { id: string }): boolean => id === living.session.address.id;
      await living.session.sync(stamps.find(isOwn));
      void living.conform(logins.some(isOwn));
    }
  }
}
