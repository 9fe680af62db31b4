import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { PageSigns } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { OpenSession } from '../../core/session/open-session.ts';

/** How long a doubtful read waits for the reads beside it, one of which may be bringing a rotated cookie. */
const LONGEST_DRAIN_MS = 2000;
const HARMLESS_FOR_MS = 5 * 60_000;
/** Clocks and counters change a page's length this much. A teaser differs from the article by far more. */
const LENGTH_TOLERANCE = 0.02;
/** After this many sign-ins in a row whose session was of no use afterwards, the next must wait. */
const MOST_VAIN_SIGN_INS = 5;
const VAIN_PAUSE_MS = 60_000;

/** How the callers that share one session keep out of each other's way, and what they have found out about it. */
class Traffic {
  /** Doubts are settled one at a time, so that one probe or one fresh cookie serves everyone who is waiting. */
  readonly inTurn = pLimit(1);
  /** Callers on this node queue here, so that only one of them polls the account's lock. */
  readonly signIns = pLimit(1);
  /** Set once the site has shown that each cookie is good for one request only. */
  oneAtATime = false;
  /** Pages on which a probe has been sought in vain. */
  readonly triedAsProbe = new Set<string>();
  readonly #reads = new Set<Promise<unknown>>();
  readonly #chores = new Set<Promise<unknown>>();
  #harmless: LRUCache<string, number> | undefined;
  #vainSignIns = 0;
  #signedInAt = Number.NEGATIVE_INFINITY;

  /** Runs a read alongside the others. */
  track<T>(read: Promise<T>): Promise<T> {
    return keepUntilDone(this.#reads, read);
  }

  /** Waits for the reads that are under way now. */
  async drain(): Promise<void> {
    if (this.#reads.size === 0) return;
    await Promise.race([Promise.allSettled(this.#reads), sleep(LONGEST_DRAIN_MS, undefined, { ref: false })]);
  }

  /** Registers a write-back that its caller does not wait for. */
  defer<T>(chore: Promise<T>): Promise<T> {
    return keepUntilDone(this.#chores, chore);
  }

  /** Waits for those, so that a fetch right after a click has the cookies that the click brought. */
  async choresDone(): Promise<void> {
    if (this.#chores.size > 0) await Promise.allSettled(this.#chores);
  }

  /** A sign-in counts as vain until its stored session has opened a page. */
  noteSignIn(): void {
    this.#vainSignIns++;
    this.#signedInAt = performance.now();
  }

  noteSessionLasted(): void {
    this.#vainSignIns = 0;
  }

  /** Sites lock accounts for too many good sign-ins as well. */
  get signsInTooOften(): boolean {
    return this.#vainSignIns >= MOST_VAIN_SIGN_INS && performance.now() - this.#signedInAt < VAIN_PAUSE_MS;
  }

  /** The probe found the session alive when this page looked like this. */
  noteHarmless(url: URL, signs: PageSigns): void {
    this.noteSessionLasted();
    this.#harmless ??= new LRUCache({ max: 500, ttl: HARMLESS_FOR_MS });
    this.#harmless.set(harmlessKey(url, signs), signs.textLength);
  }

  isHarmless(url: URL, signs: PageSigns): boolean {
    const length = this.#harmless?.get(harmlessKey(url, signs));
    return length !== undefined && Math.abs(length - signs.textLength) <= length * LENGTH_TOLERANCE;
  }
}

const bySession = new WeakMap<OpenSession, Traffic>();

export function trafficOf({ session }: Lease): Traffic {
  const traffic = bySession.get(session) ?? new Traffic();
  bySession.set(session, traffic);
  return traffic;
}

function harmlessKey(url: URL, { loginForm, signInLink, dataRefused }: PageSigns): string {
  return `${loginForm} ${signInLink} ${dataRefused} ${url.href}`;
}

function keepUntilDone<T>(pending: Set<Promise<unknown>>, work: Promise<T>): Promise<T> {
  const forget = (): boolean => pending.delete(work);
  pending.add(work);
  work.then(forget, forget);
  return work;
}
