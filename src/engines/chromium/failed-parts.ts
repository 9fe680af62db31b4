import { LRUCache } from 'lru-cache';
import type { CdpSession } from './cdp.ts';

const PARTS = new Set<string | undefined>(['XHR', 'Fetch', 'Script', 'Stylesheet']);

/** The data, scripts and styles that a tab's pages asked for and have not got, although they are there to be had. */
export class FailedParts {
  /** Why, by address without its query. */
  readonly failures = new Map<string, string>();
  readonly #asked = new LRUCache<string, string>({ max: 1000 });

  /** @param matters Whether an address is the site's own. */
  constructor(session: CdpSession, matters: (url: URL) => boolean) {
    session.on('Network.requestWillBeSent', ({ requestId, type, request }) => {
      const url = PARTS.has(type) ? URL.parse(request.url) : null;
      if (url && matters(url)) this.#asked.set(requestId, url.origin + url.pathname);
    });
    session.on('Network.responseReceived', ({ requestId, response: { status } }) =>
      this.#ended(requestId, status >= 500 || status === 429 ? `HTTP ${status}` : undefined),
    );
    session.on('Network.loadingFailed', ({ requestId, canceled, blockedReason, corsErrorStatus }) => {
      // What a page's own policy forbids fails for a person too.
      if (!canceled && !blockedReason && !corsErrorStatus) this.#ended(requestId, 'no answer');
    });
  }

  #ended(requestId: string, failure: string | undefined): void {
    const address = this.#asked.get(requestId);
    if (address && failure) this.failures.set(address, failure);
    else if (address) this.failures.delete(address);
  }
}
