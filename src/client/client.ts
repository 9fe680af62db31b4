import type { z } from 'zod';
import type { PathParameter } from '../contract/api/route.ts';
import type { Api } from '../contract/api/routes.ts';
import type { ProblemFacts } from '../contract/api/sites.ts';
import type { ToolResult } from '../contract/api/tools.ts';
import { KeyporterError, type Problem } from '../contract/errors.ts';
import { chunksOf } from './events.ts';

export { type ErrorCode, KeyporterError } from '../contract/errors.ts';

/** A method and path of the HTTP API, such as `'GET /api/v1/sites/{id}'`. */
export type Operation = keyof Api;

type BodyOf<Route> = Route extends { body: infer Body }
  ? { body: Body extends z.ZodType ? z.input<Body> : Uint8Array }
  : unknown;
type QueryOf<Route> = Route extends { query: infer Query extends z.ZodType } ? { query?: z.input<Query> } : unknown;

/** An operation's path parameters by name, with its `query` and `body`. */
export type Input<Key extends Operation> = Record<PathParameter<Key>, string> &
  BodyOf<Api[Key]> &
  QueryOf<Api[Key]> & { signal?: AbortSignal };

export type Reply<Key extends Operation> = Api[Key] extends { reply: infer Schema }
  ? Schema extends z.ZodType
    ? z.output<Schema>
    : RawReply
  : undefined;

/** A file or a stream. */
export interface RawReply {
  contentType: string;
  body: AsyncIterable<Uint8Array>;
  /** The file is not the original: secrets are masked in it. */
  isMasked?: boolean;
}

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | Uint8Array | undefined;
  signal: AbortSignal | undefined;
}

/** Sends one request. The default is `fetch`. */
export type Transport = (url: URL, request: Outgoing) => Promise<RawReply & { status: number }>;

export interface ClientOptions {
  /** The gateway, such as `http://127.0.0.1:8740`. */
  url: string;
  /** A member's token, or an agent's for calling tools. */
  token?: string | undefined;
  transport?: Transport;
}

/** A login that did not sign in, with what a person needs in order to mend it. */
export class SignInRefusal extends KeyporterError {
  readonly facts: ProblemFacts;

  constructor({ code, detail }: Problem, facts: ProblemFacts) {
    super(code, detail);
    this.facts = facts;
  }
}

/**
 * The typed client of a Keyporter gateway. A refusal is thrown as a `KeyporterError` with the API's `code`.
 *
 * @example
 * const owner = new Client({ url: 'http://127.0.0.1:8740', token });
 * const site = await owner.call('POST /api/v1/sites', { body: { url: 'https://shop.example.com' } });
 * await owner.call('PUT /api/v1/sites/{id}/login', { id: site.id, body: { username, password } });
 */
export class Client {
  readonly url: string;
  readonly #token: string | undefined;
  readonly #transport: Transport;

  constructor({ url, token, transport = fetchTransport }: ClientOptions) {
    this.url = url.replace(/\/+$/, '');
    this.#token = token;
    this.#transport = transport;
  }

  async call<Key extends Operation>(
    operation: Key,
    ...[input]: object extends Input<Key> ? [Input<Key>?] : [Input<Key>]
  ): Promise<Reply<Key>> {
    const { body, query = {}, signal, ...parameters } = (input ?? {}) as LooseInput;
    const [method = '', path = ''] = operation.split(' ');
    const url = new URL(this.url + path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(`${parameters[name]}`)));
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const reply = await this.#transport(url, { method, signal, ...this.#encode(body) }).catch((cause: unknown) => {
      signal?.throwIfAborted();
      throw this.#unreachable('does not answer', cause);
    });
    if (reply.status < 300 && reply.status !== 204 && !reply.contentType.startsWith('application/json')) {
      return reply as RawReply as Reply<Key>;
    }
    const text = await readText(reply.body);
    if (reply.status < 300) return text ? JSON.parse(text) : (undefined as Reply<Key>);
    if (!reply.contentType.startsWith('application/problem+json')) throw this.#unreachable(`answered ${reply.status}`);
    const problem: Problem & { facts?: ProblemFacts } = JSON.parse(text);
    if (problem.facts) throw new SignInRefusal(problem, problem.facts);
    throw new KeyporterError(problem.code, problem.detail, { closedHost: problem.closedHost, faults: problem.faults });
  }

  /**
   * Calls a tool with an agent's token.
   *
   * @example const { text, next } = await agent.tool('authenticated_fetch', { url: 'https://shop.example.com/orders' });
   */
  tool(name: string, toolArguments: Record<string, unknown> = {}): Promise<ToolResult> {
    return this.call('POST /api/v1/tools/{tool}', { tool: name, body: toolArguments });
  }

  #encode(body: unknown): Pick<Outgoing, 'headers' | 'body'> {
    const headers: Record<string, string> = this.#token ? { authorization: `Bearer ${this.#token}` } : {};
    if (body === undefined) return { headers, body };
    if (body instanceof Uint8Array)
      return { headers: { ...headers, 'content-type': 'application/octet-stream' }, body };
    return { headers: { ...headers, 'content-type': 'application/json' }, body: JSON.stringify(body) };
  }

  #unreachable(what: string, cause?: unknown): KeyporterError {
    const detail = `The gateway at ${this.url} ${what}. Start it with \`keyporter serve\`, or check the address.`;
    return new KeyporterError('gateway_unreachable', detail, { cause });
  }
}

interface LooseInput {
  body?: unknown;
  query?: object;
  signal?: AbortSignal;
  [parameter: string]: unknown;
}

export async function fetchTransport(url: URL, request: Outgoing & { keepalive?: boolean }): ReturnType<Transport> {
  const response = await fetch(url, { ...request, redirect: 'error' } as RequestInit);
  const { status, headers } = response;
  const isMasked = headers.has('keyporter-masked');
  return { status, contentType: headers.get('content-type') ?? '', body: chunksOf(response), isMasked };
}

async function readText(body: AsyncIterable<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of body) text += decoder.decode(chunk, { stream: true });
  return text + decoder.decode();
}
