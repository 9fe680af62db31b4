import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { PageSigns, StoredCookie } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Changes } from '../../core/session/changes.ts';
import type { OpenSession } from '../../core/session/open-session.ts';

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
  /** The latest GET that went well and changed cookies, which a wall beside it may have overwritten. */
  lastGood: { at: number; changes: Changes<StoredCookie> } | undefined;
  /** Pages on which a probe has been sought in vain. */
  readonly triedAsProbe = new Set<string>();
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
