import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { CdpSession } from './cdp.ts';

/** A page tells of a request when the task that made it ends, and one that has gone never does. */
const TELLING_MS = 1000;
/** A page that waits for its request answers no question. */
const ANSWERING_MS = 25;

interface Entry {
  decide(): void;
  isReady: boolean;
  timer?: NodeJS.Timeout;
}

/**
 * The requests of a window that are yet to be decided, in the order in which they were paused.
 *
 * Chromium may pause a request before it tells of the route that the page took first. The page's own notice of that
 * request does come after the route's, so a request that is judged by its route waits for it. Later ones wait behind
 * it, since a navigation that overtook it would call it off.
 */
export class Undecided {
  readonly #told = new LRUCache<string, true>({ max: 500 });
  readonly #awaited = new Map<string, Entry>();
  readonly #entries: Entry[] = [];

  watch(session: CdpSession): void {
    session.on('Network.requestWillBeSent', ({ requestId }) => {
      this.#told.set(requestId, true);
      if (!this.#awaited.has(requestId)) return;
      // The answer comes after the rest of the task's notices, as of a route that it takes once it has asked for data.
      const answered = session.send('Runtime.getIsolateId').catch(() => undefined);
      void Promise.race([answered, sleep(ANSWERING_MS)]).then(() => this.#release(requestId));
    });
    // A step ends at a dialog, and has to know by then what became of its writes.
    session.on('Page.javascriptDialogOpening', () => this.releaseAll());
    // What the last document sent must not pass for the loading of the next.
    session.on('Page.frameNavigated', ({ frame }) => frame.parentId === undefined && this.releaseAll());
  }

  /** @param awaitedId The request's id, if its page has to tell of it first. */
  add(decide: () => void, awaitedId?: string): void {
    const entry: Entry = { decide, isReady: true };
    if (awaitedId && !this.#told.has(awaitedId) && !this.#awaited.has(awaitedId)) {
      entry.isReady = false;
      entry.timer = setTimeout(() => this.#release(awaitedId), TELLING_MS);
      this.#awaited.set(awaitedId, entry);
    }
    this.#entries.push(entry);
    this.#decideReady();
  }

  /** Waits no longer for any. */
  releaseAll(): void {
    for (const id of this.#awaited.keys()) this.#release(id);
  }

  #release(id: string): void {
    const entry = this.#awaited.get(id);
    if (!entry) return;
    this.#awaited.delete(id);
    clearTimeout(entry.timer);
    entry.isReady = true;
    this.#decideReady();
  }

  #decideReady(): void {
    while (this.#entries[0]?.isReady) this.#entries.shift()?.decide();
  }
}
