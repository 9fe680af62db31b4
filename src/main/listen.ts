import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAdaptorServer } from '@hono/node-server';
import type { Logger } from 'pino';
import { KeyporterError } from '../contract/errors.ts';
import { LIMITS } from '../contract/limits.ts';
import { authorityOf } from '../core/policy/url.ts';
import { repeat } from '../core/timers.ts';
import type { App } from '../server/app.ts';

export interface Listener {
  port: number;
  /** Where a program on this machine reaches it. */
  url: string;
  /** Stops accepting, and waits for the calls under way for as long as one may take. */
  drain(): Promise<void>;
  /** Stops accepting, and gives the calls under way a moment to finish. */
  close(): Promise<void>;
}

const GRACE_MS = 5000;
const STREAM_GRACE_MS = 2000;
/** Longer than the 60 s after which most load balancers drop an idle connection. */
const KEEP_ALIVE_MS = 75_000;

export async function listen(app: App, host: string, wantedPort: number, log: Logger): Promise<Listener> {
  const server = createAdaptorServer({
    fetch: app.fetch,
    serverOptions: { keepAliveTimeout: KEEP_ALIVE_MS },
  }) as Server;
  const stop = stopper(server, log);
  await once(server.listen(wantedPort, host), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === 'EADDRINUSE' ? 'is in use, perhaps by another gateway' : `cannot be opened (${code})`;
    throw new KeyporterError(
      'invalid_setting',
      `Port ${wantedPort} on ${host} ${cause}. Stop that, or pass another --port.`,
    );
  });
  const { port } = server.address() as AddressInfo;
  const reachedAt = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return {
    port,
    url: `http://${authorityOf({ host: reachedAt, port, secure: false })}`,
    drain: () => stop(LIMITS.toolCallMs),
    close: () => stop(GRACE_MS),
  };
}

/** Makes the function that stops a server, giving its calls up to some time. Streams of events get only a moment. */
function stopper(server: Server, log: Logger): (graceMs: number) => Promise<void> {
  const lastMethod = new Map<Socket, string | undefined>();
  server.on('connection', (socket) => socket.on('close', () => lastMethod.delete(socket)));
  server.on('request', ({ socket, method }) => lastMethod.set(socket, method));
  return async (graceMs) => {
    const sweeping = repeat(log, 'closing connections', 20, () => server.closeIdleConnections());
    const cutting = setTimeout(() => {
      for (const [socket, method] of lastMethod) if (method === 'GET') socket.destroy();
    }, STREAM_GRACE_MS);
    await Promise.race([once(server.close(), 'close'), sleep(graceMs, undefined, { ref: false })]);
    await sweeping.close();
    clearTimeout(cutting);
    server.closeAllConnections();
  };
}
