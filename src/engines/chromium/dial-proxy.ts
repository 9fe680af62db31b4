import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { type SecureContext, TLSSocket } from 'node:tls';
import type { Dial } from '../../core/net/dialer.ts';

const NO_AUTHENTICATION = Buffer.from([5, 0]);
const CONNECTED = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
/** Version 5, CONNECT, reserved, then a host given as text: the only request that Chromium makes. */
const CONNECT_BY_NAME = Buffer.from([5, 1, 0, 3]);
const TLS_HANDSHAKE = 0x16;

/** The key and certificate with which to answer the client's handshake, if `dial` has made and verified the site's. */
export type Identity = (site: Socket) => Promise<SecureContext> | undefined;

/**
 * A SOCKS5 proxy (RFC 1928) on loopback whose only way out is `dial`. It asks for no password, since Chromium can give
 * none, so another local process that finds it reaches exactly what `dial` allows.
 */
export class DialProxy {
  readonly #server: Server;
  readonly #clients = new Set<Socket>();

  static async start(dial: Dial, identity?: Identity): Promise<DialProxy> {
    const proxy = new DialProxy(dial, identity);
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  private constructor(dial: Dial, identity: Identity | undefined) {
    this.#server = createServer({ noDelay: true }, (client) => {
      this.#clients.add(client);
      client.on('error', () => client.destroy()).on('close', () => this.#clients.delete(client));
      relay(client, dial, identity).catch(() => client.destroy());
    });
  }

  get url(): string {
    return `socks5://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close();
    for (const client of this.#clients) client.destroy();
  }
}

/** The first byte tells TLS from plain HTTP, which SOCKS does not, so the dial waits for it. */
async function relay(client: Socket, dial: Dial, identity: Identity | undefined): Promise<void> {
  const { host, port } = await negotiate(client);
  const first = await take(client, 1);
  client.unshift(first);
  const site = await dial({ host, port, secure: first[0] === TLS_HANDSHAKE });
  if (client.destroyed) return void site.destroy();
  client.on('close', () => site.destroy());
  site.on('error', () => client.destroy());
  const secureContext = await identity?.(site);
  const near = secureContext ? new TLSSocket(client, { isServer: true, secureContext }) : client;
  site.on('close', () => near.end());
  near.on('error', () => client.destroy());
  near.pipe(site).pipe(near);
}

async function negotiate(client: Socket): Promise<{ host: string; port: number }> {
  const greeting = await take(client, 2);
  if (greeting[0] !== 5) throw new Error('Not SOCKS5');
  await take(client, greeting.readUInt8(1));
  client.write(NO_AUTHENTICATION);
  const request = await take(client, 5);
  if (!request.subarray(0, 4).equals(CONNECT_BY_NAME)) throw new Error('Not a CONNECT by name');
  const length = request.readUInt8(4);
  const address = await take(client, length + 2);
  client.write(CONNECTED);
  return { host: address.toString('latin1', 0, length), port: address.readUInt16BE(length) };
}

async function take(client: Socket, length: number): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  while (bytes.length < length) {
    const chunk: Buffer | null = client.read();
    if (chunk) bytes = Buffer.concat([bytes, chunk]);
    else await once(client, 'readable');
  }
  client.unshift(bytes.subarray(length));
  return bytes.subarray(0, length);
}
