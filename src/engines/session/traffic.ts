import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { PageSigns, StoredCookie } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Changes } from '../../core/session/changes.ts';
import type { OpenSession } from '../../core/session/open-session.ts';

const HARMLESS_FOR_MS = 5 * 60_000;
/** Steps add and remove text. A page that has lost more than this share of it may have lost its session. */
const SHRINKAGE = 0.1;
/** For how long it is remembered whether strangers get a page. */
const GUARDED_FOR_MS = 60 * 60_000;
/** A notice that everyone gets is taken for an outage for this long, and again after each sign-in that it caused. */
const NOTICE_MS = 10 * 60_000;
/** After this many sign-ins in a row whose session was of no use afterwards, the next must wait. */
const MOST_VAIN_SIGN_INS = 5;
const VAIN_PAUSE_MS = 60_000;

/** How the callers that share one session keep out of each other's way, and what they have found out about it. */
class Traffic {
  /** Doubts are settled one at a time, so that one probe or one fresh cookie serves everyone who is waiting. */
  readonly inTurn = pLimit(1);
  /** Callers on this node queue here, so that only one of them polls the account's lock. */
  readonly signIns = pLimit(1);
  /** The latest GET that went well and changed cookies, which a wall beside it may have overwritten. */
  lastGood: { at: number; changes: Changes<StoredCookie> } | undefined;
  /** Pages on which a probe has been sought in vain. */
  readonly triedAsProbe = new Set<string>();
  /** Whether strangers are turned away from an address. `unasked` is one that has been read once. */
  readonly guarded = new LRUCache<string, boolean | 'unasked'>({ max: 500, ttl: GUARDED_FOR_MS });
  /** When the latest visit to the probe began that found the session alive. It speaks for all that was loaded before. */
  aliveAt = Number.NEGATIVE_INFINITY;
  #noticeSince: number | undefined;
  #harmless: LRUCache<string, number> | undefined;
  #vainSignIns = 0;
  #signedInAt = Number.NEGATIVE_INFINITY;

  /** A sign-in counts as vain until its stored session has opened a page. */
  noteSignIn(): void {
    this.#vainSignIns++;
    this.#signedInAt = performance.now();
  }

  noteSessionLasted(): void {
    this.#vainSignIns = 0;
    this.#noticeSince = undefined;
  }

  hasNoticeLasted(): boolean {
    this.#noticeSince ??= performance.now();
    const hasLasted = performance.now() - this.#noticeSince >= NOTICE_MS;
    if (hasLasted) this.#noticeSince = undefined;
    return hasLasted;
  }

  /** Sites lock accounts for too many good sign-ins as well. */
  get signsInTooOften(): boolean {
    return this.#vainSignIns >= MOST_VAIN_SIGN_INS && performance.now() - this.#signedInAt < VAIN_PAUSE_MS;
  }

  /** The probe found the session alive when this page looked like this. */
  noteHarmless(url: URL, signs: PageSigns): void {
    this.#harmless ??= new LRUCache({ max: 500, ttl: HARMLESS_FOR_MS });
    this.#harmless.set(harmlessKey(url, signs), signs.textLength);
  }

  isHarmless(url: URL, signs: PageSigns, isLoad: boolean): boolean {
    const length = this.#harmless?.get(harmlessKey(url, signs));
    if (length === undefined) return false;
    return isLoad ? signs.textLength === length : signs.textLength >= length * (1 - SHRINKAGE);
  }
}

const bySession = new WeakMap<OpenSession, Traffic>();

export function trafficOf({ session }: Lease): Traffic {
  const traffic = bySession.get(session) ?? new Traffic();
  bySession.set(session, traffic);
  return traffic;
}

function harmlessKey(url: URL, { loginForm, signInLink, dataRefused, teaser }: PageSigns): string {
  return `${loginForm} ${signInLink} ${dataRefused} ${!!teaser} ${url.href}`;
}
