// npx tsx bench/line.ts URL   serves a loopback URL from behind the far line, until it is interrupted
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { fileURLToPath } from 'node:url';

const ROUND_TRIP_MS = 40;
const MEGABITS = 50;
const ONE_WAY_MS = ROUND_TRIP_MS / 2;
const BYTES_PER_MS = (MEGABITS * 1000) / 8;
/** A new connection to a real site spends one round trip on TCP and one on TLS. */
const HANDSHAKES_MS = 2 * ROUND_TRIP_MS;

export interface Traffic {
  /** From the server. */
  bytes: number;
  requests: number;
}

/** The way from one client to one server on loopback. */
export interface Line {
  label: string;
  /** The address at which the client finds a URL of the server. */
  reach(url: string): string;
  /** What has passed since the last call. Nothing counts it on loopback, where a relay would add its own time. */
  takeTraffic(): Traffic | undefined;
  close(): void;
}

export const LINES = { loopback: openLoopback, far: openFarLine };
export type LineName = keyof typeof LINES;

async function openLoopback(): Promise<Line> {
  return { label: 'loopback', reach: (url) => url, takeTraffic: () => undefined, close: () => undefined };
}

/** A TCP relay that delays both directions. Its connections share the bandwidth from the server. */
async function openFarLine(serverUrl: string): Promise<Line> {
  const serverPort = Number(new URL(serverUrl).port);
  const sockets = new Set<Socket>();
  let traffic: Traffic = { bytes: 0, requests: 0 };
  let busyUntil = 0;

  const relay = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const server = connect({ host: '127.0.0.1', port: serverPort, noDelay: true, allowHalfOpen: true });
    const connectedAt = performance.now() + HANDSHAKES_MS;
    for (const socket of [client, server]) sockets.add(socket.once('close', () => sockets.delete(socket)));
    carry(client, server, (chunk) => {
      if (/^[A-Z]{3,7} \//.test(chunk.toString('latin1', 0, 9))) traffic.requests++;
      return Math.max(performance.now(), connectedAt);
    });
    carry(server, client, (chunk) => {
      traffic.bytes += chunk.length;
      busyUntil = Math.max(performance.now(), busyUntil) + chunk.length / BYTES_PER_MS;
      return busyUntil;
    });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const port = String((relay.address() as AddressInfo).port);

  return {
    label: `${ROUND_TRIP_MS} ms, ${MEGABITS} Mbit/s`,
    reach: (url) => Object.assign(new URL(url), { port }).href,
    takeTraffic() {
      const taken = traffic;
      traffic = { bytes: 0, requests: 0 };
      return taken;
    },
    close() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Delivers each chunk half a round trip after it is sent, in order, and then the end of the stream. */
function carry(source: Socket, destination: Socket, sentAt: (chunk: Buffer) => number): void {
  const underWay: { due: number; deliver(): void }[] = [];
  function deliverDue(): void {
    while (underWay[0] && underWay[0].due <= performance.now()) underWay.shift()?.deliver();
    if (underWay[0]) setTimeout(deliverDue, underWay[0].due - performance.now());
  }
  function send(time: number, deliver: () => void): void {
    if (underWay.push({ due: time + ONE_WAY_MS, deliver }) === 1) deliverDue();
  }
  source.on('data', (chunk: Buffer) => send(sentAt(chunk), () => destination.write(chunk)));
  source.on('end', () => send(performance.now(), () => destination.end()));
  source.on('error', () => send(performance.now(), () => destination.destroy()));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const url = process.argv[2];
  if (!url) throw new Error('Give the URL of a server on loopback.');
  const line = await openFarLine(url);
  console.log(`${line.reach(url)} (${line.label})`);
  setInterval(() => {
    const traffic = line.takeTraffic();
    if (traffic?.bytes) console.log(`${traffic.requests} requests, ${traffic.bytes} bytes`);
  }, 1000);
}
