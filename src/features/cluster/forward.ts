import { createHash } from 'node:crypto';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Logger } from 'pino';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { Secret } from '../../contract/secret.ts';
import { bareHost } from '../../core/policy/url.ts';
import type { Database } from '../../core/store/database.ts';
import { repeat } from '../../core/timers.ts';
import { hashToken } from '../../core/vault/token.ts';
import type { PlacedCall, Placer } from './place.ts';
import type { ClusterParts } from './tables.ts';

const SIGNATURE = 'keyporter-node';
const SIGNATURE_MS = 60_000;
const PASSED_ON = /^(?:authorization|accept|content-type|host|user-agent|x-forwarded-for|mcp-.+)$/;
const PASSED_BACK = /^(?:content-type|cache-control|www-authenticate|x-accel-buffering|mcp-.+)$/;
const WATCH_MS = 2000;

/** A request as it came. */
interface Sent {
  incoming: IncomingMessage;
  bytes: Buffer | undefined;
  signal: AbortSignal;
}

/**
 * Passes calls on to the node that must answer them. A call goes with its caller's own token, which is checked again
 * there, and with a signature that only a holder of the master key can make and that only that node accepts.
 */
export class Forwarder {
  readonly #parts: ClusterParts;
  readonly #nodeId: string;

  constructor(parts: ClusterParts) {
    this.#parts = parts;
    this.#nodeId = parts.claims.holder;
  }

  /** The other node's reply, or nothing if this node is to answer. A call makes one hop at most, and is sent once. */
  async relay(place: Placer, call: PlacedCall, sent: Sent): Promise<Response | undefined> {
    const parts = this.#parts;
    const wasForwarded = this.#wasForwarded(sent);
    const nodeId = await place(call, parts);
    if (!nodeId || nodeId === this.#nodeId) return undefined;
    if (wasForwarded) throw new KeyporterError('conflict', 'The run has moved, and nothing was done. Try again.');
    const url = await findNodeUrl(parts.db, nodeId);
    // What a node held has gone with it, which this one can say as well as any.
    if (!url) return undefined;
    return this.#sendTo(nodeId, url, sent).catch((err: Error) => {
      if (!sent.signal.aborted) parts.log.warn({ err, node: url }, 'forwarding failed');
      throw new KeyporterError(
        'node_unreachable',
        'The node that has this browser does not answer, and the call was not repeated. In a few seconds, open the page again and check whether it took effect.',
      );
    });
  }

  /** Passes a message on to every other node, and waits for none: one that is down must not hold it up here. */
  async tellOthers(sent: Omit<Sent, 'signal'>): Promise<void> {
    const { db, log } = this.#parts;
    const told = { ...sent, signal: AbortSignal.timeout(LIMITS.connectMs) };
    if (this.#wasForwarded(told)) return;
    for (const { id, url } of await db
      .selectFrom('nodes')
      .select(['id', 'url'])
      .where('id', '!=', this.#nodeId)
      .execute())
      this.#sendTo(id, url, told).catch((err: Error) => log.warn({ err, node: url }, 'forwarding failed'));
  }

  #sendTo(nodeId: string, url: string, sent: Sent): Promise<Response> {
    const { db, log } = this.#parts;
    const stamp = this.#stamp(nodeId, Date.now(), sent);
    return send(sent, { url: new URL(url), stamp, isGone: async () => !(await findNodeUrl(db, nodeId)) }, log);
  }

  #wasForwarded(sent: Sent): boolean {
    const stamp = sent.incoming.headers[SIGNATURE];
    if (stamp === undefined) return false;
    const time = Number.parseInt(String(stamp), 10);
    const expected = new Secret(this.#stamp(this.#nodeId, time, sent));
    if (Math.abs(Date.now() - time) < SIGNATURE_MS && hashToken(expected) === hashToken(new Secret(String(stamp))))
      return true;
    throw new KeyporterError(
      'forbidden',
      "This call was not forwarded to this node by another. Check that each node's KEYPORTER_NODE_URL leads to that node alone, and that their clocks agree.",
    );
  }

  #stamp(nodeId: string, time: number, { incoming, bytes }: Sent): string {
    const { method = '', url = '', headers } = incoming;
    const digest = createHash('sha256')
      .update(bytes ?? '')
      .digest('hex');
    return `${time}.${this.#parts.sign([nodeId, time, method, url, headers.authorization ?? '', digest])}`;
  }
}

interface Hop {
  url: URL;
  stamp: string;
  /** A machine that has lost its power closes no connection, so this is asked while the call lasts. */
  isGone(): Promise<boolean>;
}

async function send({ incoming, bytes, signal }: Sent, { url, stamp, isGone }: Hop, log: Logger): Promise<Response> {
  const request = url.protocol === 'https:' ? (await import('node:https')).request : httpRequest;
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(url, {
      method: incoming.method,
      path: incoming.url,
      headers: { ...headersOf(incoming, PASSED_ON), [SIGNATURE]: stamp },
      // The Host header is the caller's, but the certificate is the node's.
      servername: isIP(bareHost(url.hostname)) ? '' : url.hostname,
      signal,
    });
    const watching = repeat(log, 'watching a node', WATCH_MS, async () => {
      if (await isGone()) outgoing.destroy(new Error('The node is gone'));
    });
    outgoing.on('close', watching.close);
    outgoing.on('response', resolve).on('error', reject).end(bytes);
  });
  const init = { status: reply.statusCode ?? 502, headers: headersOf(reply, PASSED_BACK) };
  if (init.headers['content-type']?.startsWith('text/event-stream')) {
    return new Response(Readable.toWeb(reply) as ReadableStream, init);
  }
  const body = await buffer(reply);
  return new Response(body.length > 0 ? body : null, init);
}

function headersOf({ headers }: IncomingMessage, wanted: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, text]) => (wanted.test(name) ? [[name, `${text}`]] : [])),
  );
}

async function findNodeUrl(db: Database, id: string): Promise<string | undefined> {
  return (await db.selectFrom('nodes').select('url').where('id', '=', id).executeTakeFirst())?.url;
}
