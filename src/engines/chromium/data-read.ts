import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { CdpSession } from './cdp.ts';
import type { Frame } from './frame.ts';
import { askWatch } from './watch.ts';

/** Data that a page's scripts have consumed. */
export interface DataRead {
  url: string;
  /** The decoded size of the body, for a GET that was answered with 200. Nothing for what a GET cannot repeat. */
  bytes: number | undefined;
}

/** A GET of a page's script that was answered with JSON. Nothing in it is masked. */
export interface DataRequest {
  url: string;
  /** Those that Chromium does not add on the wire, so without cookies. */
  headers: Record<string, string>;
  /** Some values of the answer, as far as the page has read it. */
  sample: string[];
}

interface Reply extends DataRead {
  headers?: Record<string, string>;
  answeredFrom?: string;
}

const KEPT = 500;
const MOST_SAMPLED = 40;
const sourcesSchema = z.array(z.string());
const samplesSchema = z.array(z.array(z.string().max(100)).max(100));

/** The replies to the requests for data of a tab's present top document and its frames. */
export class Replies {
  readonly #mainFrameId: string;
  readonly #arriving = new LRUCache<string, Reply>({ max: KEPT });
  /** By the address that answered, which is the one that a script sees. */
  readonly #arrived = new LRUCache<string, DataRead>({ max: KEPT });
  /** Likewise. A reply that may not be stored counts before it has ended. */
  readonly #json = new LRUCache<string, Reply>({ max: MOST_SAMPLED });

  constructor(mainFrameId: string) {
    this.#mainFrameId = mainFrameId;
  }

  watch(session: CdpSession): void {
    session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === this.#mainFrameId) for (const replies of [this.#arrived, this.#json]) replies.clear();
    });
    session.on(
      'Network.requestWillBeSent',
      ({ requestId, type, request: { url, method, headers }, redirectResponse }) => {
        if (redirectResponse || (type !== 'XHR' && type !== 'Fetch')) return;
        this.#arriving.set(requestId, { url, headers, bytes: method === 'GET' ? 0 : undefined });
      },
    );
    session.on('Network.responseReceived', ({ requestId, response: { url, status, mimeType } }) => {
      const reply = this.#arriving.get(requestId);
      if (reply) Object.assign(reply, { answeredFrom: url }, status !== 200 && { bytes: undefined });
      if (reply?.bytes !== undefined && /json|^text\/plain/.test(mimeType)) this.#json.set(url, reply);
    });
    session.on('Network.dataReceived', ({ requestId, dataLength }) => {
      const reply = this.#arriving.get(requestId);
      if (reply?.bytes !== undefined) reply.bytes += dataLength;
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.#finished(requestId));
  }

  async readBy(frames: Frame[]): Promise<DataRead[]> {
    return (await sourcesReadBy(frames)).map((url) => this.#arrived.get(url) ?? { url, bytes: undefined });
  }

  /** The frames are asked only if there is such a request. */
  async requestsOf(frames: Frame[], isWanted: (url: URL) => boolean): Promise<DataRequest[]> {
    const replies = [...this.#json.entries()].reverse().filter(([, { url }]) => isWanted(new URL(url)));
    if (replies.length === 0) return [];
    const addresses = replies.map(([address]) => address);
    const ofFrames = await Promise.all(
      frames
        .filter((frame) => frame.worlds.page)
        .map(async (frame) => samplesSchema.safeParse(await askWatch(frame, 'dataSamples', addresses)).data ?? []),
    );
    return replies.map(([, { url, headers = {} }], at) => ({
      url,
      headers,
      sample: ofFrames.flatMap((samples) => samples[at] ?? []),
    }));
  }

  #finished(requestId: string): void {
    const reply = this.#arriving.get(requestId);
    this.#arriving.delete(requestId);
    if (!reply?.answeredFrom) return;
    // Of two different replies from one address, nothing tells which was read.
    const isAmbiguous = (this.#arrived.get(reply.answeredFrom) ?? reply).bytes !== reply.bytes;
    this.#arrived.set(reply.answeredFrom, { url: reply.url, bytes: isAmbiguous ? undefined : reply.bytes });
  }
}

/** The addresses whose data the frames have begun to read. A frame that does not say is listed itself. */
export async function sourcesReadBy(frames: Frame[]): Promise<string[]> {
  const sources = await Promise.all(
    frames
      .filter((frame) => frame.worlds.page)
      .map(async (frame) => sourcesSchema.safeParse(await askWatch(frame, 'dataSources')).data ?? [frame.url]),
  );
  return [...new Set(sources.flat())];
}
