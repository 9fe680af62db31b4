import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export type SeenRequest = { method: string; url: string; headers: IncomingMessage['headers']; body: string };

/** A loopback web server that records every request that reaches it. */
export async function serve(handle: (request: SeenRequest, response: ServerResponse) => unknown) {
  const seen: SeenRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => '');
    const request = { method: incoming.method ?? '', url: incoming.url ?? '', headers: incoming.headers, body };
    seen.push(request);
    response.setHeader('content-type', 'text/html; charset=utf-8');
    await handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    server,
    seen,
    port,
    host: `127.0.0.1:${port}`,
    url: `http://127.0.0.1:${port}`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

export type TestServer = Awaited<ReturnType<typeof serve>>;

/** Tells the two engines apart, by the one header in which a GET differs from its session's browser. */
export const isFromBrowser = ({ headers }: Pick<SeenRequest, 'headers'>) =>
  /deflate/.test(`${headers['accept-encoding']}`);
