import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import type { CdpSession } from './cdp.ts';

/** What can outlive the page that sent it. */
export const OUTLIVING: Protocol.Network.ResourceType[] = ['XHR', 'Fetch', 'Ping'];

/** What a page sends as it is left may be paused after the next has come, and must not pass for that one's loading. */
export class Senders {
  /** The document that made each request. */
  readonly #documents = new LRUCache<string, string>({ max: 500 });
  /** The origin that each frame was last sent to. */
  readonly #destinations = new LRUCache<string, string>({ max: 500 });

  watch(session: CdpSession): void {
    session.on('Network.requestWillBeSent', ({ requestId, loaderId, type = 'Other', frameId = '', request }) => {
      if (type === 'Document') this.#destinations.set(frameId, URL.parse(request.url)?.origin);
      else if (loaderId && OUTLIVING.includes(type)) this.#documents.set(requestId, loaderId);
    });
  }

  isLeftBehind(
    { networkId = '', frameId, request, resourceType }: Protocol.Fetch.RequestPausedEvent,
    frame: { origin: string; documentId: string } | undefined,
  ): boolean {
    if (!frame?.documentId || !OUTLIVING.includes(resourceType)) return false;
    const document = this.#documents.get(networkId);
    if (document) return document !== frame.documentId;
    // A page in a process that the tab has left tells of nothing any more.
    const { Origin: origin = '' } = request.headers;
    return origin.startsWith('http') && origin !== frame.origin && origin !== this.#destinations.get(frameId);
  }
}
