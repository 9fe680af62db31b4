import { ensureStillValid, type Lease } from '../../core/lease/lease.ts';
import type { StoredSession } from '../../core/session/open-session.ts';
import { SiteChanged } from '../../core/sites/change.ts';
import { ownPart } from '../../core/sites/reach.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, fetchPage } from '../fetch/fetch-page.ts';
import { cookieHeader } from '../fetch/jar.ts';
import type { ReadMode } from '../readable/document.ts';
import { learnFromRead, settleDoubt } from '../session/probe.ts';
import { ensureNoObstacle, signInProblem } from '../session/problems.ts';
import { renewSession } from '../session/renew.ts';
import { trafficOf } from '../session/traffic.ts';
import { isWall, suspicionOf } from '../walls/judge.ts';

/** A read starts over when the session changes under it. This many times in one call, something is wrong. */
const MOST_ROUNDS = 5;

/**
 * Reads the lease's URL by GET, signing in first or again if that is needed.
 *
 * The result may be an error page or an empty shell, but never one that an ended session caused, unless `wantsBrowser`
 * accepts it: such a page is handed over unjudged.
 */
export async function readByGet(
  engines: Engines,
  lease: Lease,
  mode: ReadMode,
  wantsBrowser: (fetched: Fetched) => boolean,
): Promise<Fetched> {
  const read = new Read(engines, lease, mode, wantsBrowser);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const fetched = await read.round();
    if (fetched) return fetched;
  }
  throw new SiteChanged(lease.site);
}

class Read {
  readonly #engines: Engines;
  readonly #lease: Lease;
  readonly #mode: ReadMode;
  readonly #wantsBrowser: (fetched: Fetched) => boolean;
  #hasRenewed = false;

  constructor(engines: Engines, lease: Lease, mode: ReadMode, wantsBrowser: (fetched: Fetched) => boolean) {
    this.#engines = engines;
    this.#lease = lease;
    this.#mode = mode;
    this.#wantsBrowser = wantsBrowser;
  }

  /** Returns nothing when the session has been renewed or has moved on, and the read should start over. */
  async round(): Promise<Fetched | undefined> {
    const { session } = this.#lease;
    const traffic = trafficOf(this.#lease);
    if (!session.current) return this.#renew(undefined);
    if (traffic.oneAtATime) return traffic.inTurn(() => this.#inTurn());
    const given = session.current;
    const { fetched, doubtful } = await traffic.track(this.#get(given));
    if (!doubtful) return fetched;
    await traffic.drain();
    return traffic.inTurn(() => this.#inTurn({ given, fetched }));
  }

  async #inTurn(earlier?: { given: StoredSession; fetched: Fetched }): Promise<Fetched | undefined> {
    const { session } = this.#lease;
    await ensureStillValid(this.#engines, this.#lease);
    const given = await session.reload();
    if (!given || (earlier && earlier.given.generation !== given.generation)) return undefined;
    if (earlier && this.#sendsSameCookies(earlier.given, given)) return this.#settle(earlier.given, earlier.fetched);
    const { fetched, doubtful } = await this.#get(given);
    if (doubtful) return this.#settle(given, fetched);
    // The same read failed with the older cookie and worked with the newer, so each is good for one request.
    if (earlier) trafficOf(this.#lease).oneAtATime = true;
    return fetched;
  }

  async #get(given: StoredSession): Promise<{ fetched: Fetched; doubtful: boolean }> {
    const lease = this.#lease;
    const { session, url, site } = lease;
    const reply = await fetchPage(this.#engines, lease, url, {
      state: given.state,
      reach: lease.reach,
      mode: this.#mode,
    });
    const fetched = reply.state === given.state ? reply : { ...reply, state: ownPart(site, reply.state).state };
    const suspicion = lease.signedIn ? suspicionOf(fetched.signs, given.probe) : 'none';
    const isExcused =
      suspicion === 'weak' && (this.#hasRenewed || trafficOf(this.#lease).isHarmless(url, fetched.signs));
    if (suspicion !== 'none' && !isExcused) return { fetched, doubtful: !this.#wantsBrowser(fetched) };
    await session.writeBack(given, fetched.state);
    if (lease.signedIn && !this.#wantsBrowser(fetched)) {
      trafficOf(this.#lease).noteSessionLasted();
      await learnFromRead(this.#engines, lease, given, url, fetched.signs);
    }
    return { fetched, doubtful: false };
  }

  async #settle(given: StoredSession, fetched: Fetched): Promise<Fetched | undefined> {
    const lease = this.#lease;
    const { session, site } = lease;
    const { signs, url, state: mine } = fetched;
    const verdict = await settleDoubt(this.#engines, lease, { by: 'get', asked: lease.url, signs, url, given, mine });
    ensureNoObstacle(site, verdict);
    if (verdict === 'signed_in') {
      trafficOf(this.#lease).noteHarmless(lease.url, signs);
      return fetched;
    }
    await trafficOf(this.#lease).drain();
    const latest = await session.reload();
    if (latest?.generation === given.generation && this.#sendsSameCookies(given, latest)) return this.#renew(given);
    if (latest?.generation === given.generation && isWall(signs)) trafficOf(this.#lease).oneAtATime = true;
    return undefined;
  }

  async #renew(ended: StoredSession | undefined): Promise<undefined> {
    const lease = this.#lease;
    if (!lease.signedIn) throw new SiteChanged(lease.site);
    if (this.#hasRenewed) throw signInProblem(lease.site, { outcome: 'sign_in_unverified' });
    this.#hasRenewed = true;
    await renewSession(this.#engines, lease, { ended, url: lease.url });
    return undefined;
  }

  #sendsSameCookies(a: StoredSession, b: StoredSession): boolean {
    const { url } = this.#lease;
    return cookieHeader(a.state, url) === cookieHeader(b.state, url);
  }
}
