import type { Protocol } from 'devtools-protocol';

/** How long each kind of work is waited for. Past that the page is returned without it. */
export const WAIT_LIMIT_MS = {
  /** Something that a page said it would do, and may yet call off. */
  announced: 500,
  likelyPoll: 600,
  /** The answer to a request, before its page is left, and then the page's storing of what it brought. */
  answer: 800,
  storing: 20,
  /** Only time tells a slow read from a long poll. */
  read: 1500,
  /** A socket's next message, on a page that shows itself to be loading. */
  message: 1500,
  frame: 3000,
  write: 5000,
  /** A read on a page that shows itself to be loading, and a download that is yet to start. */
  slow: 6000,
  /** A script, and the rest of a document that has begun to arrive. */
  code: 10_000,
  /** Nothing can be read before the top document, so only the deadline of the call ends this. */
  page: Number.POSITIVE_INFINITY,
} as const;

/** What long polls tend to be called. A match only shortens the wait. */
const POLL_WORDS = /poll|comet|socket|sockjs|signalr|subscribe|listen|\b(wait|watch|since|timeout|stream)\b/i;

/** A page that makes the same request this often in a row, unasked, is polling. */
const POLL_ROUNDS = 3;

export interface RequestWait {
  ms: number;
  /** How long instead, if the page shows itself to be loading. */
  slowMs?: number;
  /** What a request for data has in common with its repeats. */
  shape?: string;
  /** It is no GET, so the site may be changed by it. */
  writes?: boolean;
}

const READ: RequestWait = { ms: WAIT_LIMIT_MS.read, slowMs: WAIT_LIMIT_MS.slow };

/** Tells the requests that bring a page its content from those that go on for ever. */
export class RequestWaits {
  readonly #rounds = new Map<string, number>();

  /** Nothing for images, fonts, beacons and the like. */
  of({ type, request, loaderId }: Protocol.Network.RequestWillBeSentEvent): RequestWait | undefined {
    // A worker's script has no loader, and its end is reported to the worker.
    if (type === 'Script') return loaderId ? { ms: WAIT_LIMIT_MS.code } : undefined;
    if (type === 'Stylesheet') return READ;
    if (type !== 'XHR' && type !== 'Fetch') return undefined;
    const shape = `${request.url} ${request.postData ?? ''}`.replace(/\d+/g, '0');
    if ((this.#rounds.get(shape) ?? 0) >= POLL_ROUNDS) return { ms: 0, shape };
    if (POLL_WORDS.test(request.url.replace(/^\w+:\/\/[^/]+/, ''))) return { ms: WAIT_LIMIT_MS.likelyPoll, shape };
    return request.method === 'GET' ? { ...READ, shape } : { ms: WAIT_LIMIT_MS.write, shape, writes: true };
  }

  noteEnd(shape: string, outlasted: boolean): void {
    this.#rounds.set(shape, outlasted ? POLL_ROUNDS : (this.#rounds.get(shape) ?? 0) + 1);
  }

  /** After input, a request that was made before is an answer to that input, and no poll. */
  forget(): void {
    this.#rounds.clear();
  }
}
