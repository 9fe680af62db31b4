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

const KEPT = 500;
const sourcesSchema = z.array(z.string());

/** The replies to the requests for data of a tab's present top document and its frames. */
export class Replies {
  readonly #mainFrameId: string;
  readonly #arriving = new LRUCache<string, DataRead & { answeredFrom?: string }>({ max: KEPT });
  /** By the address that answered, which is the one that a script sees. */
  readonly #arrived = new LRUCache<string, DataRead>({ max: KEPT });

  constructor(mainFrameId: string) {
    this.#mainFrameId = mainFrameId;
  }

  watch(session: CdpSession): void {
    session.on('Page.frameNavigated', ({ frame }) => frame.id === this.#mainFrameId && this.#arrived.clear());
    session.on('Network.requestWillBeSent', ({ requestId, type, request: { url, method }, redirectResponse }) => {
      if (redirectResponse || (type !== 'XHR' && type !== 'Fetch')) return;
      this.#arriving.set(requestId, { url, bytes: method === 'GET' ? 0 : undefined });
    });
    session.on('Network.responseReceived', ({ requestId, response: { url, status } }) => {
      const reply = this.#arriving.get(requestId);
      if (reply) Object.assign(reply, { answeredFrom: url }, status !== 200 && { bytes: undefined });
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
