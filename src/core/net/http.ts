import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Agent, Dispatcher } from 'undici';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { targetOf } from '../policy/url.ts';
import { type Dialer, siteUnreachable } from './dialer.ts';
import { proxyPage } from './proxy-page.ts';

export type Headers = Dispatcher.ResponseData['headers'];

export interface HttpReply {
  status: number;
  headers: Headers;
  /** Decompressed. */
  body: Uint8Array;
}

/** The site took the connection, and then cut it or said nothing. A filter does that to what is no browser. */
export class Dropped extends KeyporterError {}
const isCut = (error: unknown): boolean => error instanceof Dropped && error.code !== 'site_timeout';

const DECODERS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

/** Beyond this, a body that outgrows the limit is a bomb and not merely a large file. */
const HONEST_COMPRESSION_RATIO = 100;
const MEGABYTES = LIMITS.responseBytes / 2 ** 20;
/** An agent's calls are many seconds apart, and load balancers commonly hang up after a minute. */
const KEEP_ALIVE_MS = 50_000;

/** Sends single requests over kept-alive connections. It follows no redirect: the caller checks each hop. */
export class HttpClient {
  readonly #dialer: Dialer;
  readonly #timeoutMs: number;
  readonly #connected = new LRUCache<string, true>({ max: 1000, ttl: KEEP_ALIVE_MS });
  #agent: Promise<Agent> | undefined;

  constructor(dialer: Dialer, timeoutMs: number = LIMITS.responseMs) {
    this.#dialer = dialer;
    this.#timeoutMs = timeoutMs;
  }

  /** The URL must already have been judged to be inside a site's boundary. */
  get(url: URL, headers: Record<string, string>): Promise<HttpReply> {
    // A kept connection may be closed just as the request goes out.
    const mayBeStale = this.#connected.has(url.origin);
    return this.#send(url, headers).catch((error: unknown) =>
      mayBeStale && isCut(error) ? this.#send(url, headers) : Promise.reject(error),
    );
  }

  /** For webhooks. Sites are never posted to from here. */
  post(url: URL, headers: Record<string, string>, body: string): Promise<HttpReply> {
    return this.#send(url, headers, body);
  }

  async #send(url: URL, headers: Record<string, string>, payload?: string): Promise<HttpReply> {
    this.#agent ??= createAgent(this.#dialer, KEEP_ALIVE_MS);
    const agent = await this.#agent;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), this.#timeoutMs);
    let isAnswered = false;
    try {
      const response = await agent.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: payload === undefined ? 'GET' : 'POST',
        body: payload,
        headers: { ...headers, 'accept-encoding': 'gzip, br' },
        signal: deadline.signal,
      });
      isAnswered = true;
      this.#connected.set(url.origin, true);
      const bytes = await collect(response);
      const refusal = proxyPage(url.host, response.statusCode, response.headers);
      if (refusal) throw refusal;
      const body = await decompress(bytes, headerOf(response.headers, 'content-encoding'));
      return { status: response.statusCode, headers: response.headers, body };
    } catch (error) {
      const failure = deadline.signal.aborted ? tooSlow(url, this.#timeoutMs) : explain(error, url);
      const isDropped = !isAnswered && failure !== error && !/CERT|SIGNATURE/.test(`${Object(error).code}`);
      throw isDropped ? new Dropped(failure.code, failure.message) : failure;
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    await (await this.#agent)?.destroy();
  }
}

/** The last value of a header that a server sent more than once. */
export function headerOf(headers: Headers, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.at(-1) : value;
}

export async function createAgent(dialer: Dialer, keepAliveTimeout?: number): Promise<Agent> {
  const { Agent, buildConnector } = await import('undici');
  const startTls = buildConnector({ timeout: LIMITS.connectMs });
  return new Agent({
    ...{ connections: 64, maxHeaderSize: 256 * 1024, keepAliveTimeout },
    connect(options, done) {
      const target = targetOf(options);
      dialer.dial(target, true).then(
        (socket) => (target.secure ? startTls({ ...options, httpSocket: socket }, done) : done(null, socket)),
        (error: Error) => done(error, null),
      );
    },
  });
}

async function collect({ headers, body }: Dispatcher.ResponseData): Promise<Buffer> {
  const declared = Number(headers['content-length']);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > LIMITS.responseBytes || declared > LIMITS.responseBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

async function decompress(body: Buffer, encoding: string | undefined): Promise<Buffer> {
  const decode = DECODERS.get(encoding?.trim().toLowerCase() ?? '');
  if (!decode || body.length === 0) return body;
  try {
    return await decode(body, { maxOutputLength: LIMITS.responseBytes, chunkSize: 128 * 1024 });
  } catch (error) {
    if (!(error instanceof RangeError)) {
      throw new KeyporterError('unreadable_content', `The site sent damaged ${encoding} data. Try again later.`);
    }
    if (body.length * HONEST_COMPRESSION_RATIO > LIMITS.responseBytes) throw tooLarge();
    throw new KeyporterError(
      'compression_bomb',
      `The site sent ${body.length} bytes that unpack to over ${MEGABYTES} MB, which no real page does. Skip this URL.`,
    );
  }
}

function explain(error: unknown, url: URL): KeyporterError {
  if (error instanceof KeyporterError) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  if (!/CERT|TLS|SSL|SIGNATURE/.test(code)) return siteUnreachable(targetOf(url), error);
  return new KeyporterError(
    'site_tls_error',
    `No trusted HTTPS connection to ${url.host} (${code}). If a private authority signed its certificate, or a proxy ` +
      "inspects TLS, start the gateway with NODE_EXTRA_CA_CERTS naming that authority's certificate.",
  );
}

function tooLarge(): KeyporterError {
  return new KeyporterError(
    'response_too_large',
    `The response is over the limit of ${MEGABYTES} MB. Ask the site for less, such as one page of the list.`,
  );
}

function tooSlow(url: URL, timeoutMs: number): KeyporterError {
  return new KeyporterError(
    'site_timeout',
    `${url.host} did not finish answering within ${timeoutMs / 1000} s. Try again later, or ask for a smaller page.`,
  );
}
