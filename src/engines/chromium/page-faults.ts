import { LRUCache } from 'lru-cache';
import type { CdpSession } from './cdp.ts';
import { Recent } from './recent.ts';

const TOLD_OF = new Set<string | undefined>(['XHR', 'Fetch', 'Script']);

/** Nothing in it is masked yet. A status of 0 is no answer. */
export interface FailedRequest {
  id: string;
  method: string;
  url: URL;
  status: number;
}

/** What has gone wrong in a window's pages that they need not show: requests for data or code, and their scripts. */
export class PageFaults {
  readonly requests = new Recent<FailedRequest>();
  /** Uncaught errors, with the address of the script or page that threw. */
  readonly errors = new Recent<{ text: string; source: URL }>();
  readonly #asked = new LRUCache<string, { method: string; url: string }>({ max: 500 });

  watch(session: CdpSession): void {
    session.on('Network.requestWillBeSent', ({ requestId, type, request: { method, url } }) => {
      if (TOLD_OF.has(type)) this.#asked.set(requestId, { method, url });
    });
    session.on('Network.responseReceived', ({ requestId, response: { status } }) =>
      this.#ended(requestId, status >= 400 ? status : undefined),
    );
    session.on('Network.loadingFailed', ({ requestId, canceled, errorText }) =>
      this.#ended(requestId, canceled || errorText.includes('ERR_ABORTED') ? undefined : 0),
    );
    session.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text, url, stackTrace } }) => {
      // The gateway's own scripts have no address.
      const source = URL.parse(url ?? stackTrace?.callFrames[0]?.url ?? '');
      if (source?.host) this.errors.add({ text: exception?.description ?? String(exception?.value ?? text), source });
    });
  }

  #ended(id: string, status: number | undefined): void {
    const asked = this.#asked.get(id);
    this.#asked.delete(id);
    const url = asked && status !== undefined && URL.parse(asked.url);
    if (url) this.requests.add({ id, method: asked.method, url, status });
  }
}
