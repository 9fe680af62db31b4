import type { Agent, Dispatcher } from 'undici';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Dialer } from '../../core/net/dialer.ts';
import { createAgent } from '../../core/net/http.ts';
import { proxyPage } from '../../core/net/proxy-page.ts';
import { parseWebUrl, targetOf } from '../../core/policy/url.ts';

/** The statuses for which `Response` takes no body. */
const EMPTY = new Set([204, 205, 304]);

/** A streaming `fetch` for model providers and MCP servers, through the dialer. */
export function dialedFetch(dialer: Dialer): { fetch: typeof globalThis.fetch; close(): Promise<void> } {
  let agent: Promise<Agent> | undefined;
  /** It follows no redirect, which would carry the credentials to another host. The caller's signal limits its time. */
  const fetch = async (address: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const url = new URL(String(address));
    agent ??= createAgent(dialer);
    const reply = await (await agent).request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: init.method ?? 'GET',
      headers: Object.fromEntries(new Headers(init.headers)),
      body: init.body as string | undefined,
      signal: init.signal,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    const refusal = proxyPage(url.host, reply.statusCode, reply.headers);
    if (refusal) {
      reply.body.on('error', () => undefined).destroy();
      throw refusal;
    }
    const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
    const status = reply.statusCode;
    return new Response(EMPTY.has(status) ? null : limited(reply.body), { status, headers });
  };
  return { fetch, close: async () => (await agent)?.destroy() };
}

function limited(body: Dispatcher.ResponseData['body']): ReadableStream<Uint8Array> {
  const chunks = body.on('error', () => undefined)[Symbol.asyncIterator]();
  let size = 0;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      size += value.length;
      if (size <= LIMITS.responseBytes) return controller.enqueue(value);
      body.destroy();
      throw new KeyporterError(
        'response_too_large',
        `The reply is over ${LIMITS.responseBytes >> 20} MB. Ask for less.`,
      );
    },
    cancel: () => void body.destroy(),
  });
}

/** An address that an admin or a member gave for the gateway to call, unless the dialer would refuse it. */
export function reachableUrl(dialer: Dialer, address: string): URL {
  const url = parseWebUrl(address);
  dialer.checkReachable(targetOf(url));
  return url;
}
