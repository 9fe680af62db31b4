import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';

const ASSET_TYPES = new Set<Protocol.Network.ResourceType | undefined>([
  'Script',
  'Stylesheet',
  'Image',
  'Font',
  'Media',
]);
const MOST_TRACKED = 10_000;

/** Lets a context's cache keep scripts, styles and pictures, but answer for no page and no data without asking the site. */
export class Freshness {
  /** The pages and data that the cache would give out unasked. */
  readonly #reusable = new Set<string>();

  watch(session: CdpSession): void {
    session.on('Network.responseReceived', ({ type, response }) => this.#note(session, type, response));
    session.on(
      'Network.requestWillBeSent',
      ({ type, redirectResponse }) => redirectResponse && this.#note(session, type, redirectResponse),
    );
  }

  /** @param origin That of the page which asks, if it is known. */
  continueRequest(
    session: CdpSession,
    { requestId, request, resourceType }: Protocol.Fetch.RequestPausedEvent,
    origin: string | undefined,
    also: Pick<Protocol.Fetch.ContinueRequestRequest, 'interceptResponse'>,
  ): void {
    if (request.method !== 'GET' || !this.#reusable.has(request.url)) {
      session.post('Fetch.continueRequest', { ...also, requestId });
    } else if (resourceType === 'Document' || new URL(request.url).origin === origin) {
      const own = Object.entries(request.headers).filter(([name]) => !/^(?:cookie|cache-control)$/i.test(name));
      const headers = [...own.map(([name, value]) => ({ name, value })), { name: 'Cache-Control', value: 'max-age=0' }];
      session.post('Fetch.continueRequest', { ...also, requestId, headers });
    } else {
      // Across origins that header would need the server's consent.
      void this.#clear(session).then(() => session.post('Fetch.continueRequest', { ...also, requestId }));
    }
  }

  #note(
    session: CdpSession,
    type: Protocol.Network.ResourceType | undefined,
    response: Protocol.Network.Response,
  ): void {
    if (ASSET_TYPES.has(type) || !isReusable(type, response)) return;
    this.#reusable.add(response.url.replace(/#.*/s, ''));
    if (this.#reusable.size > MOST_TRACKED) void this.#clear(session);
  }

  async #clear(session: CdpSession): Promise<void> {
    const known = [...this.#reusable];
    const isCleared = await session.send('Network.clearBrowserCache').catch(() => undefined);
    if (isCleared) for (const url of known) this.#reusable.delete(url);
  }
}

/** It errs towards yes, which costs one header. A file that its server calls immutable is code, not data. */
function isReusable(type: Protocol.Network.ResourceType | undefined, response: Protocol.Network.Response): boolean {
  const named = headersOf(response);
  const control = named.get('cache-control') ?? '';
  if (/no-store|no-cache(?!=)/i.test(control) || (type !== 'Document' && /immutable/i.test(control))) return false;
  if (/stale-while-revalidate/i.test(control)) return true;
  const maxAge = /(?<![\w-])max-age="?(\d+)/i.exec(control)?.[1];
  if (maxAge !== undefined) return Number(maxAge) > 0;
  return named.has('expires') || named.has('last-modified') || [300, 301, 308, 410].includes(response.status);
}

export function headersOf({ headers }: Protocol.Network.Response): Map<string, string> {
  return new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}
