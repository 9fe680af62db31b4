import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';
import { browserTimeout } from './failures.ts';

/** How long each kind of work is waited for. A request that takes longer may be a long poll. */
const PATIENCE_MS = { announced: 500, data: 2000, code: 10_000, frame: 3000, page: Number.POSITIVE_INFINITY };
const REQUEST_PATIENCE_MS: Partial<Record<Protocol.Network.ResourceType, number>> = {
  XHR: PATIENCE_MS.data,
  Fetch: PATIENCE_MS.data,
  Script: PATIENCE_MS.code,
  Stylesheet: PATIENCE_MS.data,
};
/** A page that makes the same request this often in a row, unasked, is polling. */
const POLL_ROUNDS = 3;

interface Work {
  until: number;
  frameId?: string;
  /** The document that a navigation leads to. */
  loaderId?: string;
  /** What a request has in common with its repeats. */
  shape?: string;
}

/** The navigations and requests that a tab is still waiting for. */
export class Activity {
  /** Counts the work ever begun, so that a caller can tell whether any came and went. */
  begun = 0;
  readonly #mainFrameId: string;
  readonly #work = new Map<string, Work>();
  readonly #rounds = new Map<string, number>();
  readonly #sleepers = new Set<() => void>();

  constructor(mainFrameId: string) {
    this.#mainFrameId = mainFrameId;
  }

  /** Whether the top document is on its way or still being parsed. */
  get loading(): boolean {
    return this.#work.get(this.#mainFrameId)?.until === PATIENCE_MS.page;
  }

  watch(session: CdpSession): void {
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (disposition === 'currentTab' && url.startsWith('http')) this.expect(frameId);
    });
    session.on('Page.frameStartedNavigating', ({ frameId, loaderId }) => this.navigating(frameId, loaderId));
    session.on('Page.frameNavigated', ({ frame }) => {
      this.#dropFrame(frame.id);
      this.navigating(frame.id, frame.loaderId);
    });
    session.on('Page.lifecycleEvent', ({ frameId, loaderId, name }) => {
      if (name === 'DOMContentLoaded' && this.#work.get(frameId)?.loaderId === loaderId) this.end(frameId);
    });
    session.on('Page.frameStoppedLoading', ({ frameId }) => this.end(frameId));
    session.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#dropFrame(frameId));
    session.on('Network.requestWillBeSent', (event) => this.#requested(event));
    session.on('Network.responseReceived', ({ requestId, response }) => {
      if (response.mimeType === 'text/event-stream') this.end(requestId);
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.end(requestId));
    session.on('Network.loadingFailed', ({ requestId }) => this.end(requestId));
  }

  /** Waits briefly for something that the page has announced and may yet call off. */
  expect(id: string): void {
    this.begin(id, PATIENCE_MS.announced);
  }

  navigating(frameId: string, loaderId: string): void {
    this.begin(frameId, frameId === this.#mainFrameId ? PATIENCE_MS.page : PATIENCE_MS.frame, { loaderId });
  }

  begin(id: string, patienceMs: number, details?: Omit<Work, 'until'>): void {
    if (patienceMs > 0) this.begun++;
    this.#work.set(id, { until: performance.now() + patienceMs, ...details });
  }

  end(id: string): void {
    const work = this.#work.get(id);
    if (!work) return;
    this.#work.delete(id);
    if (work.shape) {
      const outlasted = work.until < performance.now();
      this.#rounds.set(work.shape, outlasted ? POLL_ROUNDS : (this.#rounds.get(work.shape) ?? 0) + 1);
    }
    this.wake();
  }

  /** After input, a request that was made before is an answer to that input, and no poll. */
  noteInput(): void {
    this.#rounds.clear();
  }

  /** How much longer the work under way is worth waiting for. */
  remainingMs(): number {
    let until = 0;
    for (const work of this.#work.values()) until = Math.max(until, work.until);
    return Math.max(0, until - performance.now());
  }

  /** Resolves once the top document is parsed. */
  async loaded(timeoutMs: number): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    while (this.loading) {
      if (performance.now() >= deadline) throw browserTimeout(timeoutMs);
      await this.changed(deadline - performance.now());
    }
  }

  /** Resolves when some work ends, or after the given time. */
  changed(withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, withinMs);
      this.#sleepers.add(wake);
    });
  }

  wake(): void {
    for (const wake of this.#sleepers) wake();
  }

  clear(): void {
    this.#work.clear();
    this.wake();
  }

  #requested({ requestId, type = 'Other', request, frameId, loaderId }: Protocol.Network.RequestWillBeSentEvent): void {
    const patienceMs = REQUEST_PATIENCE_MS[type];
    // A worker's script has no loader, and its end is reported to the worker.
    if (!patienceMs || (type === 'Script' && !loaderId)) return;
    const shape = `${request.url} ${request.postData ?? ''}`.replace(/\d+/g, '0');
    const polling = (type === 'XHR' || type === 'Fetch') && (this.#rounds.get(shape) ?? 0) >= POLL_ROUNDS;
    this.begin(requestId, polling ? 0 : patienceMs, { frameId, shape });
  }

  #dropFrame(frameId: string): void {
    if (frameId === this.#mainFrameId) {
      this.#work.clear();
      this.#rounds.clear();
    }
    for (const [id, work] of this.#work) if (work.frameId === frameId) this.#work.delete(id);
    this.end(frameId);
  }
}
