import type { Access } from '../../core/core.ts';
import { ensureStillStands, type Lease } from '../../core/lease/lease.ts';
import { cookieHeader } from '../../core/session/jar.ts';
import type { HeldSession } from '../../core/session/open-session.ts';
import { ownPart } from '../../core/sites/reach.ts';
import { type Fetched, fetchPage } from '../fetch/fetch-page.ts';
import type { ReadMode } from '../readable/document.ts';
import { learnFromRead, settleDoubt } from '../session/probe.ts';
import { changedMeanwhile, ensureNoObstacle, signInProblem } from '../session/problems.ts';
import { renewSession } from '../session/renew.ts';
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
  access: Access,
  lease: Lease,
  mode: ReadMode,
  wantsBrowser: (fetched: Fetched) => boolean,
): Promise<Fetched> {
  const read = new Read(access, lease, mode, wantsBrowser);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const fetched = await read.round();
    if (fetched) return fetched;
  }
  throw changedMeanwhile(lease.site);
}

class Read {
  readonly #access: Access;
  readonly #lease: Lease;
  readonly #mode: ReadMode;
  readonly #wantsBrowser: (fetched: Fetched) => boolean;
  #hasRenewed = false;

  constructor(access: Access, lease: Lease, mode: ReadMode, wantsBrowser: (fetched: Fetched) => boolean) {
    this.#access = access;
    this.#lease = lease;
    this.#mode = mode;
    this.#wantsBrowser = wantsBrowser;
  }

  /** Returns nothing when the session has been renewed or has moved on, and the read should start over. */
  async round(): Promise<Fetched | undefined> {
    const { slot } = this.#lease;
    const { traffic } = slot;
    if (!slot.current) return this.#renew(undefined);
    if (traffic.oneAtATime) return traffic.inTurn(() => this.#inTurn());
    const given = slot.current;
    const { fetched, doubtful } = await traffic.track(this.#get(given));
    if (!doubtful) return fetched;
    await traffic.drain();
    return traffic.inTurn(() => this.#inTurn({ given, fetched }));
  }

  async #inTurn(earlier?: { given: HeldSession; fetched: Fetched }): Promise<Fetched | undefined> {
    const { slot } = this.#lease;
    await ensureStillStands(this.#access.db, this.#lease);
    const given = await slot.reload();
    if (!given || (earlier && earlier.given.generation !== given.generation)) return undefined;
    if (earlier && this.#sendsSameCookies(earlier.given, given)) return this.#settle(earlier.given, earlier.fetched);
    const { fetched, doubtful } = await this.#get(given);
    if (doubtful) return this.#settle(given, fetched);
    // The same read failed with the older cookie and worked with the newer, so each is good for one request.
    if (earlier) slot.traffic.oneAtATime = true;
    return fetched;
  }

  async #get(given: HeldSession): Promise<{ fetched: Fetched; doubtful: boolean }> {
    const lease = this.#lease;
    const { slot, url, site } = lease;
    const reply = await fetchPage(this.#access, lease, url, {
      state: given.state,
      reach: lease.reach,
      mode: this.#mode,
    });
    const fetched = reply.state === given.state ? reply : { ...reply, state: ownPart(site, reply.state).state };
    const suspicion = lease.signedIn ? suspicionOf(fetched.look, given.probe) : 'none';
    const isExcused = suspicion === 'weak' && (this.#hasRenewed || slot.traffic.isHarmless(url, fetched.look));
    if (suspicion !== 'none' && !isExcused) return { fetched, doubtful: !this.#wantsBrowser(fetched) };
    await slot.writeBack(given, fetched.state);
    if (lease.signedIn && !this.#wantsBrowser(fetched)) {
      slot.traffic.noteSessionLasted();
      await learnFromRead(this.#access, lease, given, url, fetched.look);
    }
    return { fetched, doubtful: false };
  }

  async #settle(given: HeldSession, fetched: Fetched): Promise<Fetched | undefined> {
    const lease = this.#lease;
    const { slot, site } = lease;
    const { look, url, state: mine } = fetched;
    const verdict = await settleDoubt(this.#access, lease, { by: 'get', asked: lease.url, look, url, given, mine });
    ensureNoObstacle(site, verdict);
    if (verdict === 'signed_in') {
      slot.traffic.noteHarmless(lease.url, look);
      return fetched;
    }
    await slot.traffic.drain();
    const latest = await slot.reload();
    if (latest?.generation === given.generation && this.#sendsSameCookies(given, latest)) return this.#renew(given);
    if (latest?.generation === given.generation && isWall(look)) slot.traffic.oneAtATime = true;
    return undefined;
  }

  async #renew(ended: HeldSession | undefined): Promise<undefined> {
    const lease = this.#lease;
    if (!lease.signedIn) throw changedMeanwhile(lease.site);
    if (this.#hasRenewed) throw signInProblem(lease.site, { outcome: 'sign_in_unverified' });
    this.#hasRenewed = true;
    await renewSession(this.#access, lease, { ended, url: lease.url });
    return undefined;
  }

  #sendsSameCookies(a: HeldSession, b: HeldSession): boolean {
    const { url } = this.#lease;
    return cookieHeader(a.state, url) === cookieHeader(b.state, url);
  }
}
