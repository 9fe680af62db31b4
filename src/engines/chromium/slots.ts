import { KeyporterError } from '../../contract/errors.ts';

/** A fixed number of places, given out first come, first served. */
export class Slots {
  taken = 0;
  readonly #size: number;
  readonly #waitMs: number;
  readonly #queue = new Set<() => void>();

  constructor(size: number, waitMs: number) {
    this.#size = size;
    this.#waitMs = waitMs;
  }

  get waiting(): number {
    return this.#queue.size;
  }

  /** Throws `browser_busy` when no place comes free in time, or the signal's reason when it aborts. */
  async take(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.taken < this.#size) {
      this.taken++;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const leave = (error?: unknown): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', abort);
        this.#queue.delete(leave);
        if (error) reject(error);
        else resolve();
      };
      const abort = (): void => leave(signal.reason);
      const timer = setTimeout(() => leave(busy(this.#size)), this.#waitMs);
      signal.addEventListener('abort', abort);
      this.#queue.add(leave);
    });
  }

  /** The place passes straight to the next in line, so that a newcomer cannot slip in. */
  release(): void {
    const [next] = this.#queue;
    if (next) next();
    else this.taken--;
  }
}

function busy(size: number): KeyporterError {
  return new KeyporterError(
    'browser_busy',
    `All ${size} browsers are in use. Close one with browser_close, or try again shortly.`,
  );
}
