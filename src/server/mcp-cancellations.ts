import { LRUCache } from 'lru-cache';
import { LIMITS } from '../contract/limits.ts';

/** Long enough for a cancellation that crosses the reply. */
const CALL_MS = LIMITS.toolCallMs + 60_000;
/** A cancellation comes on a connection of its own, and may overtake its call. */
const OVERTAKING_MS = 5000;
const MOST_KEPT = 20_000;

/** Names a request. Each window of a client counts its requests from 0, and several may share a token. */
export type RequestName = [tokenId: string, sessionId: string | null, requestId: unknown];

/** Before the 2026-07-28 revision, a client cancels a call by a message that names it, and keeps its connection. */
export class Cancellations {
  readonly #requests = new LRUCache<string, { controller: AbortController; hasCome: boolean }>({
    max: MOST_KEPT,
    ttl: CALL_MS,
  });

  /** Without a session, requests of one token and id cannot be told apart, and are cancelled together. */
  signalOf(name: RequestName): AbortSignal {
    const key = JSON.stringify(name);
    const known = this.#requests.get(key);
    const isSpent = known?.hasCome && known.controller.signal.aborted;
    const controller = known && !isSpent ? known.controller : new AbortController();
    this.#requests.set(key, { controller, hasCome: true });
    return controller.signal;
  }

  cancel(name: RequestName): void {
    const key = JSON.stringify(name);
    const known = this.#requests.get(key);
    const controller = known?.controller ?? new AbortController();
    if (!known) this.#requests.set(key, { controller, hasCome: false }, { ttl: OVERTAKING_MS });
    controller.abort();
  }
}
