import { EventEmitter } from 'node:events';

/** How soon a change that another node made is noticed. */
const POLL_MS = 250;

/** Waits for something to appear in the store: at once if this node wrote it, and within a moment if another did. */
export class Signals {
  readonly #changes = new EventEmitter().setMaxListeners(0);

  /** Call it after the write has been committed. */
  notify(key: string): void {
    this.#changes.emit(key);
  }

  /** Looks until `look` finds something. Gives nothing once the time is up or the signal is aborted. */
  async until<T>(
    key: string,
    look: () => Promise<T | undefined>,
    options: { timeoutMs: number; signal?: AbortSignal },
  ): Promise<T | undefined> {
    const { timeoutMs, signal } = options;
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      let wake = (): void => undefined;
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const timer = setTimeout(wake, Math.max(0, Math.min(POLL_MS, deadline - performance.now())));
      this.#changes.on(key, wake);
      signal?.addEventListener('abort', wake);
      try {
        const found = await look();
        if (found !== undefined || signal?.aborted || performance.now() >= deadline) return found;
        await woken;
      } finally {
        clearTimeout(timer);
        this.#changes.off(key, wake);
        signal?.removeEventListener('abort', wake);
      }
    }
  }
}
