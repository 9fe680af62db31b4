import type { RawReply } from '../../client/client.ts';
import { linesOf } from '../../client/events.ts';
import { KeyporterError, type Problem } from '../../contract/errors.ts';
import type { Connection } from '../connection.ts';
import { explain, isOutage, replyCutOff } from '../failure.ts';
import { httpTransport } from '../http-transport.ts';
import {
  clientNameIn,
  jsonTextsOf,
  parseMessages,
  protocolHeaders,
  type RequestId,
  type RpcMessage,
} from './messages.ts';

const PARSE_ERROR = { code: -32_700, message: 'Parse error. Send one JSON-RPC message on each line.' };
const SERVER_ERROR = -32_000;

/** Where the bridge sends to. It asks for every message, so it follows a gateway that starts late or moves. */
export interface Upstream {
  connection(): Promise<Connection>;
  /** The gateway did not answer at that address. */
  lost(): void;
}

/** Answers a request as the gateway would, though it is down. */
export type StandIn = (request: Request, outage: KeyporterError) => Promise<Response>;

type HttpReply = RawReply & { status: number };

/** One POST to the gateway. */
interface Post {
  messages: RpcMessage[];
  unanswered: Set<RequestId>;
  abort: AbortController;
}

/** Nothing was sent. */
class NotListening extends KeyporterError {
  constructor(url: string) {
    super(
      'gateway_unreachable',
      `No Keyporter gateway runs at ${url}. Ask the user to start it with \`keyporter serve\`.`,
    );
  }
}

/**
 * Relays MCP between lines of JSON-RPC and the gateway's stateless `/mcp`. Messages pass through as text, and each
 * request gets exactly one reply unless it is cancelled. Nothing that may have arrived is sent again: an action must
 * never happen twice. Clients give a server up for good if it fails as they connect, so a stand-in covers an outage.
 */
export class Bridge {
  readonly #upstream: Upstream;
  readonly #standIn: StandIn;
  readonly #write: (line: string) => void;
  readonly #posts = new Map<Post, Promise<void>>();
  #agreedVersion: string | undefined;
  /** The gateway cuts results to what this client takes. */
  #clientName = 'keyporter';

  constructor(upstream: Upstream, standIn: StandIn, write: (line: string) => void) {
    this.#standIn = standIn;
    this.#upstream = upstream;
    this.#write = write;
  }

  /** Resolves when the input has ended and every call in it has been answered. */
  async relay(input: AsyncIterable<Uint8Array>): Promise<void> {
    for await (const line of linesOf(input)) {
      if (line.trim()) this.#accept(line);
    }
    this.#abortWhere(({ messages }) => messages[0]?.method === 'subscriptions/listen');
    await Promise.all(this.#posts.values());
  }

  #accept(line: string): void {
    const messages = parseMessages(line);
    const [first] = messages;
    this.#clientName = clientNameIn(first ?? {}) ?? this.#clientName;
    if (!first) this.#write(errorReply(null, PARSE_ERROR));
    else if (first.method !== 'notifications/cancelled') this.#start(line, messages);
    // To close the connection cancels a call in every revision, and on whichever node has it.
    else this.#abortWhere(({ unanswered }) => unanswered.has(first.params?.requestId ?? Number.NaN));
  }

  #abortWhere(test: (post: Post) => boolean): void {
    for (const post of this.#posts.keys()) {
      if (test(post)) post.abort.abort();
    }
  }

  #start(line: string, messages: RpcMessage[]): void {
    const ids = messages.flatMap(({ id, method }) => (method === undefined ? [] : (id ?? [])));
    const post = { messages, unanswered: new Set(ids), abort: new AbortController() };
    const done = this.#send(line, post)
      .catch((error: unknown) => this.#standInFor(line, post, explain(error)))
      .catch((error: unknown) => this.#fail(post, rpcError(explain(error))))
      .finally(() => this.#posts.delete(post));
    this.#posts.set(post, done);
  }

  async #send(line: string, post: Post): Promise<void> {
    // A gateway that has started again may have another address.
    const reply = await this.#post(line, post).catch((error: unknown) =>
      error instanceof NotListening ? this.#post(line, post) : Promise.reject(error),
    );
    await this.#pass(reply, post);
  }

  async #standInFor(body: string, post: Post, failure: KeyporterError): Promise<void> {
    if (!isOutage(failure.code) || post.abort.signal.aborted || post.unanswered.size === 0) throw failure;
    const request = new Request('http://localhost/mcp', { method: 'POST', headers: this.#headersOf(post), body });
    const reply = await this.#standIn(request, failure);
    const contentType = reply.headers.get('content-type') ?? '';
    await this.#pass({ status: reply.status, contentType, body: reply.body as RawReply['body'] }, post);
  }

  async #pass(reply: HttpReply, post: Post): Promise<void> {
    if (reply.status >= 300) return this.#fail(post, await refusalIn(reply));
    for await (const text of jsonTextsOf(reply.contentType, reply.body)) this.#deliver(text, post);
    if (post.unanswered.size > 0) throw replyCutOff();
  }

  async #post(body: string, post: Post): Promise<HttpReply> {
    const { url, token } = await this.#upstream.connection();
    const headers = { authorization: `Bearer ${token}`, ...this.#headersOf(post) };
    const { signal } = post.abort;
    return httpTransport(new URL(`${url}/mcp`), { method: 'POST', headers, body, signal }).catch(
      ({ code = '' }: NodeJS.ErrnoException) => {
        if (!signal.aborted) this.#upstream.lost();
        if (code === 'ECONNREFUSED') throw new NotListening(url);
        throw code === 'ECONNRESET' || code === 'EPIPE'
          ? replyCutOff()
          : noAnswer(`The Keyporter gateway at ${url} does not answer.`);
      },
    );
  }

  #headersOf({ messages }: Post): Record<string, string> {
    return {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'user-agent': this.#clientName,
      ...protocolHeaders(messages[0] ?? {}, this.#agreedVersion),
    };
  }

  #deliver(text: string, { messages: [request], unanswered }: Post): void {
    const replies = parseMessages(text);
    for (const { id, method, result } of replies) {
      if (method !== undefined || !unanswered.delete(id ?? Number.NaN)) continue;
      if (request?.method === 'initialize') this.#agreedVersion = result?.protocolVersion;
    }
    if (replies.length > 0) this.#write(text);
  }

  #fail({ unanswered, abort }: Post, error: unknown): void {
    if (abort.signal.aborted) return;
    for (const id of unanswered) this.#write(errorReply(id, error));
  }
}

/** The JSON-RPC error for a refusal that MCP or the gateway made. An outage is thrown, and a proxy's refusal is one. */
async function refusalIn({ status, contentType, body }: HttpReply): Promise<unknown> {
  let refusal: (RpcMessage & Partial<Problem>) | undefined;
  for await (const text of jsonTextsOf(contentType, body)) [refusal] = parseMessages(text);
  if (typeof refusal?.error === 'object') return refusal.error;
  if (!refusal?.code || !refusal.detail) throw noAnswer(`The Keyporter gateway's address answered ${status}.`);
  const problem = new KeyporterError(refusal.code, refusal.detail);
  if (isOutage(problem.code)) throw problem;
  return rpcError(problem);
}

function noAnswer(cause: string): KeyporterError {
  return new KeyporterError(
    'gateway_unreachable',
    `${cause} Ask the user to check it, and see whether the call took effect before repeating it.`,
  );
}

function errorReply(id: RequestId | null, error: unknown): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error });
}

function rpcError({ code, message }: Pick<KeyporterError, 'code' | 'message'>): object {
  return { code: SERVER_ERROR, message, data: { code } };
}
