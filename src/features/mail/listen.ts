import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { MAIL_LIMITS } from './limits.ts';
import type { MailStore } from './tables.ts';

export interface MailSettings {
  smtpHost: string;
  smtpPort: number;
  inboxDomain: string;
}

export interface MailServer {
  /** Nothing if it could not listen. */
  port: number | undefined;
  /** A line for the operator. */
  notice: string;
  close(): Promise<void>;
}

/** Listens for SMTP. The mail libraries are loaded at the first connection, as most gateways never get one. */
export async function startMailServer(store: MailStore, settings: MailSettings): Promise<MailServer> {
  const { smtpHost, smtpPort, inboxDomain } = settings;
  const logFault = (error: unknown): void => store.log.error({ err: error }, 'receiving mail failed');
  const sockets = new Set<Socket>();
  let receiver: Promise<(socket: Socket) => void> | undefined;
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    receiver ??= import('./smtp.ts').then(({ smtpReceiver }) => smtpReceiver(store, inboxDomain, logFault));
    receiver.then((receive) => socket.destroyed || receive(socket)).catch(logFault);
  });
  server.maxConnections = MAIL_LIMITS.connections;
  const close = async (): Promise<void> => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  try {
    await once(server.listen(smtpPort, smtpHost), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${code})`;
    const notice = `SMTP port ${smtpPort} on ${smtpHost} ${cause}, so mail comes by HTTP only. Pass another --smtp-port.`;
    return { port: undefined, notice, close };
  }
  server.on('error', logFault);
  const { port } = server.address() as AddressInfo;
  store.dialer.ownPorts.add(port);
  return { port, notice: `Mail for @${inboxDomain} is taken on SMTP port ${port} of ${smtpHost}.`, close };
}
