import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';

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
  /** The first events of a stream that is read through `fetch`. */
  stream: 1000,
  /** A POST that no input led to is a query or a long poll. */
  query: 2500,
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
const POLL_WORDS = /poll(?:ing)?\b|comet|socket|sockjs|signalr|[?&](?:wait|watch|timeout)=/i;

/** What both long polls and data are called. A match is waited for as a read is, and then taken for a long poll. */
const FEED_WORDS =
  /events|changes|updates|notifications|\b(?:subscribe|listen|wait|watch|stream|since=\d+(?![\d-]))\b/i;

/** A page that makes the same request this often, unasked, and for this long, is polling. */
const POLL_ROUNDS = 3;
const POLL_MS = 600;
/** For longer if a small number in the address changes, as it does from one page of a list to the next. */
const PAGING_MS = 2000;
const MOST_SHAPES = 500;

export interface RequestWait {
  limitMs: number;
  /** How long instead, if the page shows itself to be loading. */
  slowMs?: number;
  /** What a request for data has in common with its repeats. */
  shape?: string;
  /** It is no GET, so the site may be changed by it. */
  writes?: boolean;
  /** The page lacks nothing if this never ends. */
  mayStayOpen: boolean;
}

const READ: RequestWait = { limitMs: WAIT_LIMIT_MS.read, slowMs: WAIT_LIMIT_MS.slow, mayStayOpen: false };
const POLL: RequestWait = { limitMs: 0, mayStayOpen: true };
export const STREAM: RequestWait = { limitMs: WAIT_LIMIT_MS.stream, slowMs: 0, mayStayOpen: true };

/** The requests of one shape since the last input. */
interface Series {
  since: number;
  answered: number;
  /** The last one's address, without what may be a time or a random number. */
  address: string;
  /** An answer took longer than it was waited for. */
  isHeld?: boolean;
  isPoll?: boolean;
  /** Input has come since the last one. */
  mayBeAsked?: boolean;
}

/** Tells the requests that bring a page its content from those that go on for ever. */
export class RequestWaits {
  readonly #series = new LRUCache<string, Series>({ max: MOST_SHAPES });
  #hasHadInput = false;

  /** Nothing for images, fonts, beacons and the like. */
  of({ type, request, loaderId }: Protocol.Network.RequestWillBeSentEvent): RequestWait | undefined {
    // A worker's script has no loader, and its end is reported to the worker.
    if (type === 'Script') return loaderId ? { limitMs: WAIT_LIMIT_MS.code, mayStayOpen: false } : undefined;
    if (type === 'Stylesheet') return READ;
    if (type !== 'XHR' && type !== 'Fetch') return undefined;
    const shape = `${request.url} ${request.postData ?? ''}`.replace(/\d+/g, '0');
    const address = request.url.replace(/\d{5,}/g, '');
    const series = this.#series.get(shape) ?? { since: performance.now(), answered: 0, address };
    const { mayBeAsked } = series;
    const isPaging = address !== series.address;
    const hasLasted = performance.now() - series.since >= (isPaging ? PAGING_MS : POLL_MS);
    series.isPoll ||= series.isHeld || (series.answered >= POLL_ROUNDS && hasLasted);
    this.#series.set(shape, Object.assign(series, { address, mayBeAsked: false }));
    if (series.isPoll && !mayBeAsked) return { ...POLL, shape, mayStayOpen: series.isHeld || !isPaging };
    return { ...this.#waitFor(request, series), shape };
  }

  /** Returns whether it was the first of its shape. */
  noteEnd(shape: string, outlasted: boolean): boolean {
    const series = this.#series.get(shape);
    if (!series) return true;
    series.isHeld ||= outlasted;
    return ++series.answered === 1;
  }

  /**
   * After input, a request that was made before is an answer to that input. Of a poll, only the next round may be.
   *
   * @param held The shapes of the requests that are open and overdue.
   */
  beginStep(held: (string | undefined)[]): void {
    this.#hasHadInput = true;
    for (const [shape, series] of [...this.#series.entries()]) {
      if (series.isPoll || held.includes(shape)) series.mayBeAsked = true;
      else this.#series.delete(shape);
    }
  }

  forget(): void {
    this.#series.clear();
    this.#hasHadInput = false;
  }

  #waitFor({ url, method, postData }: Protocol.Network.Request, { isHeld, isPoll, answered }: Series): RequestWait {
    const path = url.replace(/^\w+:\/\/[^/]+/, '');
    const writes = method !== 'GET';
    if (isHeld || POLL_WORDS.test(path)) return { ...READ, limitMs: WAIT_LIMIT_MS.likelyPoll, mayStayOpen: true };
    if (writes && this.#hasHadInput) return { ...READ, limitMs: WAIT_LIMIT_MS.write, writes };
    if (FEED_WORDS.test(`${path} ${postData ?? ''}`)) return { ...READ, writes, mayStayOpen: true };
    // A long poll's first round often brings the present state at once, and only its second is held.
    const mayStayOpen = answered > 0 && !isPoll;
    return { ...READ, limitMs: writes ? WAIT_LIMIT_MS.query : WAIT_LIMIT_MS.read, writes, mayStayOpen };
  }
}
