import type { RawReply } from '../../client/client.ts';
import { linesOf } from '../../client/events.ts';
import { KeyporterError, type Problem } from '../../contract/errors.ts';
import type { Connection } from '../connection.ts';
import { explain, replyCutOff } from '../failure.ts';
import { httpTransport } from '../http-transport.ts';
import { jsonTextsOf, parseMessages, protocolHeaders, type RequestId, type RpcMessage } from './messages.ts';

const PARSE_ERROR = { code: -32_700, message: 'Parse error. Send one JSON-RPC message on each line.' };
const SERVER_ERROR = -32_000;

/** Where the bridge sends to. It asks for every message, so it follows a gateway that starts late or moves. */
export interface Upstream {
  connection(): Promise<Connection>;
  /** The gateway did not answer at that address. */
  lost(): void;
}

/** One POST to the gateway. */
interface Post {
  messages: RpcMessage[];
  unanswered: Set<RequestId>;
  abort: AbortController;
}

/**
 * Relays MCP between lines of JSON-RPC and the gateway's stateless `/mcp`. Messages pass through as text, and each
 * request gets exactly one reply unless it is cancelled. Nothing is retried: an action must never happen twice.
 */
export class Bridge {
  readonly #upstream: Upstream;
  readonly #write: (line: string) => void;
  readonly #posts = new Map<Post, Promise<void>>();
  #agreedVersion: string | undefined;

  constructor(upstream: Upstream, write: (line: string) => void) {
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
    if (!first) this.#write(errorReply(null, PARSE_ERROR));
    else if (first.method !== 'notifications/cancelled') this.#start(line, messages);
    // Without sessions the gateway cannot tell whose request an id names; closing the connection is the signal.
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
      .catch((error: unknown) => this.#fail(post, rpcError(explain(error))))
      .finally(() => this.#posts.delete(post));
    this.#posts.set(post, done);
  }

  async #send(line: string, post: Post): Promise<void> {
    const reply = await this.#post(line, post);
    if (reply.status >= 300) return this.#fail(post, await refusalIn(reply));
    for await (const text of jsonTextsOf(reply.contentType, reply.body)) this.#deliver(text, post);
    if (post.unanswered.size > 0) throw replyCutOff();
  }

  async #post(body: string, { messages, abort }: Post): ReturnType<typeof httpTransport> {
    const { url, token } = await this.#upstream.connection();
    const headers = {
      authorization: `Bearer ${token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...protocolHeaders(messages[0] ?? {}, this.#agreedVersion),
    };
    return httpTransport(new URL(`${url}/mcp`), { method: 'POST', headers, body, signal: abort.signal }).catch(() => {
      this.#upstream.lost();
      throw new KeyporterError(
        'gateway_unreachable',
        `The Keyporter gateway at ${url} does not answer. Ask the user to start it with \`keyporter serve\`.`,
      );
    });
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

/** The JSON-RPC error for an HTTP refusal, whether MCP, the gateway or a proxy in front of it made it. */
async function refusalIn({ status, contentType, body }: RawReply & { status: number }): Promise<unknown> {
  let refusal: (RpcMessage & Partial<Problem>) | undefined;
  for await (const text of jsonTextsOf(contentType, body)) [refusal] = parseMessages(text);
  if (typeof refusal?.error === 'object') return refusal.error;
  const { code = 'gateway_unreachable', detail = `The Keyporter gateway answered ${status}. Check its address.` } =
    refusal ?? {};
  return rpcError({ code, message: detail });
}

function errorReply(id: RequestId | null, error: unknown): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error });
}

function rpcError({ code, message }: Pick<KeyporterError, 'code' | 'message'>): object {
  return { code: SERVER_ERROR, message, data: { code } };
}
