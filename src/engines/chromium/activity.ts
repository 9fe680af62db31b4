import { setTimeout as sleep } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';
import { Replies } from './data-read.ts';
import type { News } from './page/timers.ts';
import { RequestWaits, STREAM, WAIT_LIMIT_MS } from './wait-limits.ts';

/** What a page has said that it will do, before the thing has an id of its own. */
export type Announcement = 'popup' | 'download' | `navigation ${string}`;

interface Work {
  since: number;
  limitMs: number;
  /** How long instead, if the page shows itself to be loading. */
  slowMs?: number;
  /** The frame whose next document makes this work pointless. */
  frameId?: string;
  /** The document that a navigation leads to. */
  loaderId?: string;
  /** A navigation's request is out, so only its answer or its failure can end it. */
  requested?: boolean;
  shape?: string;
  writes?: boolean;
  /** The page lacks nothing if this never ends. */
  mayStayOpen?: boolean;
  /** The address of a fetch's reply that may not be stored. It never ends unless the page reads it. */
  unread?: string;
}

/** The navigations and requests that a tab is still waiting for. A navigation goes by its frame's id. */
export class Activity {
  /** Counts the work ever begun, so that a caller can tell whether any came and went. */
  begun = 0;
  readonly requestWaits = new RequestWaits();
  readonly replies: Replies;
  readonly #mainFrameId: string;
  readonly #work = new Map<string, Work>();
  readonly #waiters = new Set<() => void>();
  readonly #waitingElsewhere = new Set<string>();
  #news: News | undefined;
  #stepSince = 0;

  constructor(mainFrameId: string) {
    this.#mainFrameId = mainFrameId;
    this.replies = new Replies(mainFrameId);
  }

  /** Whether the top document is on its way or still being parsed. */
  get loading(): boolean {
    return this.remainingMs(this.#mainFrameId) > 0;
  }

  get hasRequests(): boolean {
    return this.#awaited().some(({ shape }) => shape);
  }

  /** Whether a document, a script or data that was asked for in this step has yet to come. */
  get isOwedData(): boolean {
    return this.#awaited().some(
      ({ since, mayStayOpen, loaderId }) => since >= this.#stepSince && (mayStayOpen === false || loaderId),
    );
  }

  get hasUnread(): boolean {
    return [...this.#work.values()].some(({ unread }) => unread);
  }

  /** The replies from these addresses are being read, so their ends are waited for. */
  noteReading(addresses: string[]): void {
    for (const work of this.#work.values()) if (addresses.includes(work.unread ?? '')) work.unread = undefined;
  }

  get hasNews(): boolean {
    return this.#news !== undefined;
  }

  /** The weightiest kind of reply that has come since the last call. A poll's is none. */
  takeNews(): News | undefined {
    const news = this.#news;
    this.#news = undefined;
    return news;
  }

  /** What is under way now has nothing to do with the input or the navigation that follows. */
  beginStep(): void {
    this.#stepSince = performance.now();
    const overdue = [...this.#work].filter(([id]) => this.remainingMs(id) === 0);
    this.requestWaits.beginStep(overdue.map(([, { shape }]) => shape));
  }

  watch(session: CdpSession): void {
    this.#watchNavigations(session);
    this.replies.watch(session);
    session.on('Network.requestWillBeSent', (event) => {
      const wait = this.#waitingElsewhere.delete(event.requestId) ? undefined : this.requestWaits.of(event);
      if (wait) this.begin(event.requestId, wait.limitMs, { frameId: event.frameId ?? this.#mainFrameId, ...wait });
    });
    session.on('Network.responseReceived', ({ requestId, type, frameId, response }) => {
      const work = this.#work.get(requestId);
      if (work && response.mimeType === 'text/event-stream') Object.assign(work, STREAM);
      if (work && type === 'Fetch' && /no-store/.test(Object.values(response.headers).join())) {
        work.unread = response.url;
        this.#wake();
      }
      // Until its document commits, a response may yet turn out to be a download.
      if (type === 'Document' && response.status === 200) this.begin('download', WAIT_LIMIT_MS.frame, { frameId });
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.end(requestId));
    session.on('Network.loadingFailed', ({ requestId, canceled }) => {
      for (const [id, work] of this.#work) if (canceled && work.loaderId === requestId) this.end(id);
      this.end(requestId);
    });
  }

  expect(announcement: Announcement, limitMs: number = WAIT_LIMIT_MS.announced): void {
    this.begin(announcement, limitMs);
  }

  expectNavigation(frameId: string, delayMs = 0): void {
    this.begin(`navigation ${frameId}`, delayMs + WAIT_LIMIT_MS.announced, { frameId });
  }

  begin(id: string, limitMs: number, details?: Partial<Work>): void {
    if (limitMs > 0) this.begun++;
    this.#work.set(id, { since: performance.now(), limitMs, ...details });
  }

  end(id: string): void {
    const work = this.#work.get(id);
    if (!work) return;
    const isFirst = work.shape && this.requestWaits.noteEnd(work.shape, work.limitMs > 0 && this.remainingMs(id) === 0);
    if (work.shape && work.limitMs > 0) this.#news = isFirst ? 'reply' : (this.#news ?? 'repeat');
    this.#work.delete(id);
    this.#wake();
  }

  /** For a request that waits for a person. Chromium may pause one before it tells of it. */
  disregard(id: string): void {
    if (this.#work.has(id)) this.end(id);
    else this.#waitingElsewhere.add(id);
  }

  clear(): void {
    this.#work.clear();
    this.#wake();
  }

  /** How much longer one piece of work, or all of it, is worth waiting for. */
  remainingMs(id?: string): number {
    const some = id === undefined ? this.#awaited() : [this.#work.get(id) ?? []].flat();
    return timeLeft(some, (work) => work.limitMs);
  }

  /** How much longer the reads that are overdue would be worth waiting for, if the page showed that it is loading. */
  slowReadsMs(): number {
    return timeLeft(this.#awaited(), (work) => work.slowMs ?? 0);
  }

  /**
   * Waits for the requests for data that are under way. An answer may bring the only copy of a new token.
   *
   * @param evenReads Not only for those that may change something.
   */
  async untilAnswered(evenReads: boolean): Promise<void> {
    const asked = [...this.#work].filter(([, work]) => work.writes || (evenReads && work.shape)).map(([id]) => id);
    const deadline = performance.now() + WAIT_LIMIT_MS.answer;
    const leftMs = (): number =>
      Math.min(deadline - performance.now(), Math.max(0, ...asked.map((id) => this.remainingMs(id))));
    if (leftMs() <= 0) return;
    while (leftMs() > 0) await this.changed(leftMs());
    await sleep(WAIT_LIMIT_MS.storing);
  }

  /** Resolves when some work ends, or after the given time. */
  changed(withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, withinMs);
      this.#waiters.add(wake);
    });
  }

  #awaited(): Work[] {
    return [...this.#work.values()].filter(({ unread }) => !unread);
  }

  #watchNavigations(session: CdpSession): void {
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (disposition === 'currentTab' && url.startsWith('http')) this.expectNavigation(frameId);
    });
    session.on('Page.frameScheduledNavigation', ({ frameId, delay, reason }) => {
      if (/Refresh/.test(reason) && delay <= 1) this.expectNavigation(frameId, delay * 1000);
    });
    session.on('Page.frameStartedNavigating', ({ frameId, loaderId, navigationType }) => {
      if (!/samedocument/i.test(navigationType)) this.#navigating(frameId, { loaderId });
    });
    session.on('Network.requestWillBeSent', ({ type, frameId, loaderId }) => {
      if (type === 'Document' && frameId) this.#navigating(frameId, { loaderId, requested: true });
    });
    session.on('Page.navigatedWithinDocument', ({ frameId }) => this.end(`navigation ${frameId}`));
    session.on('Page.frameNavigated', ({ frame }) => this.#committed(frame));
    session.on('Page.lifecycleEvent', ({ frameId, loaderId, name }) => {
      if (name === 'DOMContentLoaded' && this.#work.get(frameId)?.loaderId === loaderId) this.end(frameId);
    });
    session.on('Page.frameStoppedLoading', ({ frameId }) => this.#work.get(frameId)?.requested || this.end(frameId));
    session.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#dropFrame(frameId));
  }

  #navigating(frameId: string, details: Partial<Work>): void {
    this.begin(frameId, frameId === this.#mainFrameId ? WAIT_LIMIT_MS.page : WAIT_LIMIT_MS.frame, details);
    this.end(`navigation ${frameId}`);
  }

  #committed({ id, loaderId }: Protocol.Page.Frame): void {
    const isMain = id === this.#mainFrameId;
    const awaited = this.#work.get(id);
    // A document can commit while the one that will replace it is already on its way.
    if (awaited?.requested && awaited.loaderId !== loaderId) return;
    this.#dropFrame(id);
    if (isMain) this.requestWaits.forget();
    this.begin(id, isMain ? WAIT_LIMIT_MS.code : WAIT_LIMIT_MS.frame, { loaderId });
  }

  #dropFrame(frameId: string): void {
    const isMain = frameId === this.#mainFrameId;
    for (const [id, work] of this.#work) {
      if (id === frameId || work.frameId === frameId || (isMain && (work.frameId ?? work.loaderId)))
        this.#work.delete(id);
    }
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#waiters) wake();
  }
}

function timeLeft(some: Iterable<Work>, limitOf: (work: Work) => number): number {
  let until = 0;
  for (const work of some) until = Math.max(until, work.since + limitOf(work));
  return Math.max(0, until - performance.now());
}
