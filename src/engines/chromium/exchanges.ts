import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import type { OutgoingRequest } from '../../contract/traffic.ts';
import type { CdpSession } from './cdp.ts';
import { Recent } from './recent.ts';

/** A document or API request that the guard let go, with the redirects that followed it. */
export interface Exchange {
  /** Where the first hop went. */
  url: string;
  method: string;
  kind: OutgoingRequest['kind'];
  /** Whether any hop carried a guarded password. */
  carriedSecret: boolean;
  redirects: number;
  /** Of the last hop, filled in when it is answered. 0 when it failed. */
  status?: number;
}

const TEXT_FRAME = 1;
const LOGGED_TYPES = new Set<Protocol.Network.ResourceType>(['Document', 'XHR', 'Fetch']);

/** What the pages of one browser context asked of their servers, and how it ended. */
export class Exchanges {
  readonly recent = new Recent<Exchange>();
  readonly #unanswered = new LRUCache<string, Exchange>({ max: 200 });

  /** A WebSocket message is logged only if it carries a guarded password, with the method `SEND`. */
  watch(session: CdpSession, carriesSecret: (text: string) => boolean): void {
    const sockets = new Map<string, string>();
    session.on('Network.webSocketCreated', ({ requestId, url }) => sockets.set(requestId, url));
    session.on('Network.webSocketClosed', ({ requestId }) => sockets.delete(requestId));
    session.on('Network.webSocketFrameSent', ({ requestId, response: { opcode, payloadData } }) => {
      if (!carriesSecret(opcode === TEXT_FRAME ? payloadData : Buffer.from(payloadData, 'base64').toString())) return;
      const url = sockets.get(requestId) ?? '';
      this.recent.add({ url, method: 'SEND', kind: 'asset', carriedSecret: true, redirects: 0, status: 101 });
    });
    session.on('Network.responseReceived', ({ requestId, response }) => this.#answered(requestId, response.status));
    session.on('Network.loadingFailed', ({ requestId }) => this.#answered(requestId, 0));
  }

  sent(paused: Protocol.Fetch.RequestPausedEvent, kind: Exchange['kind'], carriedSecret: boolean): void {
    const { request, resourceType, networkId = paused.requestId } = paused;
    const earlier = this.#unanswered.get(networkId);
    if (earlier) {
      earlier.carriedSecret ||= carriedSecret;
      earlier.redirects++;
    } else if (carriedSecret || LOGGED_TYPES.has(resourceType)) {
      const exchange = { url: request.url, method: request.method, kind, carriedSecret, redirects: 0 };
      this.#unanswered.set(networkId, exchange);
      this.recent.add(exchange);
    }
  }

  #answered(requestId: string, status: number): void {
    const exchange = this.#unanswered.get(requestId);
    if (exchange) exchange.status = status;
    this.#unanswered.delete(requestId);
  }
}
