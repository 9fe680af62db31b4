import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { CdpSession } from './cdp.ts';

/** A page tells of a request when the task that made it ends, and one that has gone never does. */
const TELLING_MS = 1000;
/** A page that waits for its request answers no question. */
const ANSWERING_MS = 25;

/**
 * The requests of a window that are yet to be decided, in the order in which they were paused.
 *
 * Chromium may pause a request before it tells of the route that the page took first. The page's own notice of that
 * request does come after the route's, so a request that is judged by its route waits for it. Later ones wait behind
 * it, since a navigation that overtook it would call it off.
 */
export class Undecided {
  readonly #told = new LRUCache<string, true>({ max: 500 });
  readonly #awaited = new Map<string | undefined, NodeJS.Timeout>();
  readonly #entries: { decide(): void; awaitedId: string | undefined }[] = [];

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
    if (awaitedId && !this.#told.has(awaitedId) && !this.#awaited.has(awaitedId))
      this.#awaited.set(
        awaitedId,
        setTimeout(() => this.#release(awaitedId), TELLING_MS),
      );
    this.#entries.push({ decide, awaitedId });
    this.#decideReady();
  }

  /** Waits no longer for any. */
  releaseAll(): void {
    for (const id of this.#awaited.keys()) this.#release(id);
  }

  #release(id: string | undefined): void {
    clearTimeout(this.#awaited.get(id));
    this.#awaited.delete(id);
    this.#decideReady();
  }

  #decideReady(): void {
    while (this.#entries[0] && !this.#awaited.has(this.#entries[0].awaitedId)) this.#entries.shift()?.decide();
  }
}
