import { ensureStillValid, type Lease } from '../../core/lease/lease.ts';
import { COOKIES, changesOf, withCookies } from '../../core/session/changes.ts';
import { SiteChanged } from '../../core/sites/change.ts';
import type { Engines } from '../engines.ts';
import type { Fetched, FetchOptions } from '../fetch/fetch-page.ts';
import { cookieHeader } from '../fetch/jar.ts';
import { learnFromRead } from '../session/learn-probe.ts';
import { settleDoubt } from '../session/probe.ts';
import { ensureNoObstacle } from '../session/problems.ts';
import { renewSession } from '../session/renew.ts';
import { signInProblem } from '../session/sign-in-problem.ts';
import { trafficOf } from '../session/traffic.ts';
import { fetchInSession, type InSession, jarOf } from '../session/visit.ts';
import { isVouchedFor, noteWorking } from '../session/vouch.ts';
import { suspicionOf } from '../walls/judge.ts';
import { judgeFetch } from './read-only.ts';

/** A read starts over when the session changes under it. This many times in one call, something is wrong. */
const MOST_ROUNDS = 5;

export interface GetOptions extends Pick<FetchOptions, 'mode' | 'styles' | 'asPage'> {
  /** Such a page is handed over unjudged. */
  isForBrowser?: ((fetched: Fetched) => boolean) | undefined;
}

/**
 * Reads the lease's URL by GET, signing in first or again if that is needed. The result may be an error page or an empty
 * shell, but never one that an ended session caused.
 */
export async function readByGet(engines: Engines, lease: Lease, options: GetOptions): Promise<Fetched> {
  const read = new Read(engines, lease, options);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const fetched = await read.round();
    if (fetched) return fetched;
  }
  throw new SiteChanged(lease.site);
}

class Read {
  readonly #engines: Engines;
  readonly #lease: Lease;
  readonly #options: GetOptions;
  #hasRenewed = false;

  constructor(engines: Engines, lease: Lease, options: GetOptions) {
    this.#engines = engines;
    this.#lease = lease;
    this.#options = options;
  }

  /** Returns nothing when the session has been renewed or has moved on, and the read should start over. */
  async round(): Promise<Fetched | undefined> {
    const engines = this.#engines;
    const lease = this.#lease;
    const { session, url, reach } = lease;
    const traffic = trafficOf(lease);
    if (!session.current) return this.#renew(undefined);
    const begunAt = performance.now();
    const judgeLink = (hop: URL): ReturnType<typeof judgeFetch> => judgeFetch(engines, lease, hop);
    const fetched = await fetchInSession(engines, lease, url, { ...this.#options, reach, judgeLink });
    const { signs, generation, cookies } = fetched;
    if (this.#options.isForBrowser?.(fetched)) return fetched;
    const suspicion = lease.signedIn ? suspicionOf(signs, session.current?.probe ?? null) : 'none';
    if ((suspicion === 'none' || suspicion === 'unproven') && cookies.after !== cookies.before)
      traffic.lastGood = { at: performance.now(), changes: changesOf(COOKIES, cookies.before, cookies.after) };
    if (!lease.signedIn) return fetched;
    const isFresh = this.#hasRenewed && suspicion !== 'strong';
    if (!isFresh && !(await isVouchedFor(engines, lease, { by: 'get', url, signs, isLoad: true, generation })))
      return traffic.inTurn(() => this.#settle(fetched, begunAt));
    if (signs.status < 400) await noteWorking(engines, lease);
    // A probe is visited without a page's headers.
    if (!this.#options.asPage) await learnFromRead(engines, lease, generation, url, signs);
    return fetched;
  }

  async #settle(fetched: InSession, begunAt: number): Promise<Fetched | undefined> {
    const engines = this.#engines;
    const lease = this.#lease;
    const { signs, url, generation, cookies } = fetched;
    await ensureStillValid(engines, lease);
    if (!fetched.alone) await engines.living.of(lease).drain();
    if ((await lease.session.reload())?.generation !== generation) return undefined;
    if (!fetched.alone && (await this.#wasOvertaken(fetched, begunAt))) return undefined;
    const doubt = { by: 'get' as const, asked: lease.url, signs, url, generation, before: cookies.before };
    const verdict = await settleDoubt(engines, lease, doubt);
    ensureNoObstacle(lease.site, verdict);
    if (verdict !== 'signed_in') return this.#renew(generation);
    trafficOf(lease).noteHarmless(lease.url, signs);
    await noteWorking(engines, lease);
    return fetched;
  }

  /** Whether another load beside this one was given a new cookie, so that the one this sent was spent. */
  async #wasOvertaken({ cookies, generation }: InSession, begunAt: number): Promise<boolean> {
    const jar = jarOf(this.#engines, this.#lease, generation);
    const { lastGood } = trafficOf(this.#lease);
    if (lastGood && lastGood.at > begunAt) await jar.update((state) => withCookies(state, lastGood.changes));
    const { url } = this.#lease;
    return cookieHeader(jar.state, url) !== cookieHeader({ cookies: cookies.after, origins: [] }, url);
  }

  async #renew(ended: string | undefined): Promise<undefined> {
    const lease = this.#lease;
    if (!lease.signedIn) throw new SiteChanged(lease.site);
    if (this.#hasRenewed) throw signInProblem(lease.site, { outcome: 'sign_in_unverified' });
    this.#hasRenewed = true;
    await renewSession(this.#engines, lease, { ended, url: lease.url });
    return undefined;
  }
}
