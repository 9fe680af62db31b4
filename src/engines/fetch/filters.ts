import { LRUCache } from 'lru-cache';
import type { PageSigns, Probe } from '../../contract/session.ts';
import { Dropped } from '../../core/net/http.ts';

/** What filters answer to a client that they take for no browser. */
const REFUSALS = new Set([403, 406, 412, 418, 444, 451, 999]);
/** One refusal may have been chance, so it counts for minutes. Each further one counts longer. */
const REMEMBERED = { firstMs: 5 * 60_000, growth: 12, longestMs: 24 * 3_600_000 };

/** Whether a page may be a filter's: it refuses, has nothing of the site's sign-in, and is not the site's known wall. */
export function mayBeFilter(signs: PageSigns, probe: Probe | null | undefined): boolean {
  const isSitesOwn = signs.loginForm || signs.signInLink || signs.signOutLink || signs.blocked;
  return REFUSALS.has(signs.status) && !isSitesOwn && signs.status !== probe?.signedOut?.status;
}

/** For `catch`, where a GET that was dropped is an outcome like any other. */
export function asDropped(failure: unknown): Dropped {
  if (failure instanceof Dropped) return failure;
  throw failure;
}

/** The hosts of one site that have given the browser what they kept from a GET. */
export class Filters {
  readonly #hosts = new LRUCache<string, { forMs: number; until: number }>({ max: 100 });

  stopsGets({ host }: URL): boolean {
    return performance.now() < (this.#hosts.get(host)?.until ?? 0);
  }

  note(url: URL): void {
    if (this.stopsGets(url)) return;
    const now = performance.now();
    const last = this.#hosts.get(url.host);
    const isAgain = last && now < last.until + last.forMs;
    const forMs = isAgain ? Math.min(last.forMs * REMEMBERED.growth, REMEMBERED.longestMs) : REMEMBERED.firstMs;
    this.#hosts.set(url.host, { forMs, until: now + forMs });
  }
}
