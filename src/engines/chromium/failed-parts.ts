import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import type { SiteBrowser } from './site-browser.ts';

const PARTS = new Set<string | undefined>(['XHR', 'Fetch', 'Script', 'Stylesheet']);

export interface FailedPart {
  url: URL;
  /** The site's own, as against a library or a style sheet from elsewhere. */
  isOwn: boolean;
  isData: boolean;
  why: string;
}

/** Of another origin, a page needs the style sheets and the scripts that it waits for. The rest is mostly advertising. */
function isAwaited({ type, request, initiator }: Protocol.Network.RequestWillBeSentEvent): boolean {
  return (
    type === 'Stylesheet' || (type === 'Script' && initiator.type === 'parser' && request.initialPriority !== 'Low')
  );
}

function isPassing({ isOwn, why }: FailedPart): boolean {
  return isOwn && why !== 'HTTP 403';
}

/** The data, scripts and styles that a tab's pages asked for and have not got, although a person might have. */
export class FailedParts {
  readonly #asked = new LRUCache<string, Omit<FailedPart, 'why'>>({ max: 1000 });
  /** By address without its query, so that a second try that works makes up for the first. */
  readonly #failed = new LRUCache<string, FailedPart>({ max: 100 });
  readonly #guard: SiteBrowser['guard'];

  constructor({ tab: { session }, guard }: SiteBrowser, isOwn: (url: URL) => boolean) {
    this.#guard = guard;
    session.on('Network.requestWillBeSent', (event) => {
      const url = PARTS.has(event.type) ? URL.parse(event.request.url) : null;
      if (!url?.protocol.startsWith('http') || !(isOwn(url) || isAwaited(event))) return;
      const refusal = guard.wouldRefuse({ url, method: event.request.method, kind: 'asset', redirected: false });
      this.#asked.set(event.requestId, {
        url,
        isOwn: isOwn(url),
        isData: event.type === 'XHR' || event.type === 'Fetch',
      });
      if (refusal) this.#ended(event.requestId, refusal.code);
    });
    session.on('Network.responseReceived', ({ requestId, response: { status } }) =>
      this.#ended(requestId, status >= 500 || status === 429 || status === 403 ? `HTTP ${status}` : undefined),
    );
    session.on('Network.loadingFailed', ({ requestId, canceled, blockedReason, corsErrorStatus }) => {
      const url = this.#asked.get(requestId)?.url;
      const why = url && guard.dialFailure(url)?.code === 'proxy_refused' ? 'refused by the proxy' : 'no answer';
      // What a page's own policy forbids fails for a person too.
      if (!canceled && !blockedReason && !corsErrorStatus) this.#ended(requestId, why);
      this.#asked.delete(requestId);
    });
  }

  /** What another try may bring. */
  get passing(): FailedPart[] {
    return [...this.#failed.values()].filter(isPassing);
  }

  /** What is missing every time: it is from elsewhere, or not for this account. */
  get lasting(): FailedPart[] {
    return [...this.#failed.values()].filter((part) => !isPassing(part));
  }

  /** Whether the site has yet to answer a request for data, which may be a long poll, only slow, or one that was stopped. */
  get isUnanswered(): boolean {
    return this.#guard.checkpoint.hasWithheld || [...this.#asked.values()].some(({ isOwn, isData }) => isOwn && isData);
  }

  #ended(requestId: string, why: string | undefined): void {
    const asked = this.#asked.get(requestId);
    if (!asked) return;
    this.#asked.delete(requestId);
    const address = asked.url.origin + asked.url.pathname;
    if (why) this.#failed.set(address, { ...asked, why });
    else this.#failed.delete(address);
  }
}
