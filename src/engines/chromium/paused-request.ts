import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../contract/limits.ts';
import type { WireRequest } from '../../contract/traffic.ts';
import type { CdpSession } from './cdp.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

/** A request that Chromium has paused, for whoever lets it wait. */
export interface PausedRequest {
  /** The same for all of its hops. */
  id: string;
  frameId: string;
  /**
   * Sends it. False means for certain that it did not go, as its page had given it up.
   *
   * @param like The request whose headers and body it gets.
   */
  resume(like?: WireRequest): Promise<boolean>;
  /** The status of this hop, or 0 if it gets none. Ask before it is sent. */
  answer(): Promise<number>;
}

const TYPES: Partial<Record<Protocol.Network.ResourceType, WireRequest['type']>> = {
  Document: 'document',
  XHR: 'data',
  Fetch: 'data',
  EventSource: 'data',
  Ping: 'beacon',
  CSPViolationReport: 'beacon',
};
const NO_BODY = new Uint8Array();

export function wireRequestOf(paused: Paused, url: URL, kind: WireRequest['kind']): WireRequest {
  const { method, headers, hasPostData, postDataEntries: parts = [] } = paused.request;
  const isShown = parts.length > 0 && parts.every(({ bytes }) => bytes !== undefined);
  const shown = isShown ? Buffer.concat(parts.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))) : undefined;
  return {
    url,
    method,
    kind,
    redirected: paused.redirectedRequestId !== undefined,
    type: TYPES[paused.resourceType] ?? 'asset',
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    body: hasPostData ? shown : NO_BODY,
  };
}

/** What makes a paused request the same as this one. Its cookies are those of the moment. */
export function contentOf({ headers, body = NO_BODY }: WireRequest): Partial<Protocol.Fetch.ContinueRequestRequest> {
  const own = Object.entries(headers).filter(([name]) => name !== 'cookie' && name !== 'content-length');
  return {
    headers: own.map(([name, value]) => ({ name, value })),
    ...(body.length > 0 && { postData: Buffer.from(body).toString('base64') }),
  };
}

/** Tells how the site answered the requests that somebody asks about. */
export class Answers {
  readonly #awaited = new LRUCache<string, { url: string; tell(status: number): void }>({
    max: 500,
    ttl: LIMITS.responseMs,
    ttlAutopurge: true,
    dispose: ({ tell }) => tell(0),
  });

  watch(session: CdpSession): void {
    session.on('Network.requestWillBeSent', ({ requestId, redirectResponse: hop }) => {
      // The answer to one hop may be told after the next has been paused.
      if (hop && this.#awaited.peek(requestId)?.url === hop.url) this.#answered(requestId, hop.status);
    });
    session.on('Network.responseReceived', ({ requestId, response }) => this.#answered(requestId, response.status));
    session.on('Network.responseReceivedExtraInfo', ({ requestId, statusCode }) => {
      // This alone tells of an answer that its page may not read, or is no longer there for.
      if (statusCode < 300 || statusCode >= 400) this.#answered(requestId, statusCode);
    });
    session.on('Network.loadingFailed', ({ requestId }) => this.#answered(requestId, 0));
  }

  to(id: string, url: string): Promise<number> {
    return new Promise((tell) => this.#awaited.set(id, { url, tell }));
  }

  #answered(id: string, status: number): void {
    this.#awaited.peek(id)?.tell(status);
    this.#awaited.delete(id);
  }
}
