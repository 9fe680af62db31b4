import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../../contract/errors.ts';
import type { Dialer } from '../../core/net/dialer.ts';
import { retryAfterMs } from '../../core/net/retry-after.ts';
import { targetOf } from '../../core/policy/url.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';

/** Someone else's website gets gentle treatment. A host that the operator opened is their own. */
const DEFAULT_PER_MINUTE = { public: 600, opened: 120_000 };
/** A caller waits this long for its turn. Anything longer is refused at once, with the time to come back. */
export const LONGEST_WAIT_MS = 3000;
const DEFAULT_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = 24 * 3_600_000;

/** It says how long it still lasts, since no two nodes share a monotonic clock. */
type Pause = [siteId: string, leftMs: number];

interface Bucket {
  tokens: number;
  filledAt: number;
  pausedUntil: number;
}

/** Limits the rate of requests to each site, and keeps to the pauses that it asks for. */
export class Pace {
  readonly #dialer: Dialer;
  readonly #buckets = new LRUCache<string, Bucket>({
    max: 50_000,
    memoMethod: () => ({ tokens: Number.POSITIVE_INFINITY, filledAt: performance.now(), pausedUntil: 0 }),
  });
  readonly #asked = new LRUCache<string, number>({ max: 1000 });

  constructor(dialer: Dialer) {
    this.#dialer = dialer;
  }

  /** Takes one request from the site's allowance. A whole minute's worth may be used at once. */
  async take(site: SiteRecord): Promise<void> {
    const opened = this.#dialer.isOpened(targetOf(new URL(site.url)));
    const perMinute = site.requestsPerMinute ?? DEFAULT_PER_MINUTE[opened ? 'opened' : 'public'];
    const bucket = this.#buckets.memo(site.id);
    const now = performance.now();
    bucket.tokens = Math.min(perMinute, bucket.tokens + ((now - bucket.filledAt) * perMinute) / 60_000);
    bucket.filledAt = now;
    const pauseMs = bucket.pausedUntil - now;
    const shortageMs = ((1 - bucket.tokens) * 60_000) / perMinute;
    if (pauseMs > LONGEST_WAIT_MS) throw askedToPause(site, pauseMs);
    if (shortageMs > LONGEST_WAIT_MS) {
      throw new KeyporterError(
        'rate_limited',
        `${site.name} is limited to ${perMinute} requests a minute. Try again in ${Math.ceil(shortageMs / 1000)} s, ` +
          'or ask its owner to raise that with `keyporter site edit --rate`.',
      );
    }
    bucket.tokens -= 1;
    if (pauseMs > 0 || shortageMs > 0) await sleep(Math.max(pauseMs, shortageMs));
  }

  /**
   * Holds back the site's requests if this reply asks for that.
   *
   * @returns The length of the pause, or nothing if the reply is an ordinary one.
   */
  heed(site: SiteRecord, status: number, retryAfter: string | undefined): number | undefined {
    if (status !== 429 && !(status === 503 && retryAfter)) return undefined;
    const pauseMs = Math.min(retryAfterMs(retryAfter) ?? DEFAULT_PAUSE_MS, LONGEST_PAUSE_MS);
    this.keepPauses([[site.id, pauseMs]]);
    this.#asked.set(site.id, performance.now() + pauseMs);
    return pauseMs;
  }

  /** The pauses that sites have asked of this node and that still last, for the other nodes to keep too. */
  askedPauses(): Pause[] {
    const now = performance.now();
    return [...this.#asked.entries()].flatMap(([siteId, until]): Pause[] =>
      until > now ? [[siteId, until - now]] : [],
    );
  }

  keepPauses(pauses: Pause[]): void {
    for (const [siteId, leftMs] of pauses) {
      const bucket = this.#buckets.memo(siteId);
      bucket.pausedUntil = Math.max(bucket.pausedUntil, performance.now() + leftMs);
    }
  }
}

export function askedToPause(site: SiteRecord, pauseMs: number): KeyporterError {
  return new KeyporterError(
    'rate_limited',
    `${site.name} asked for fewer requests. The session is fine; try again in ${Math.ceil(pauseMs / 1000)} s.`,
  );
}
