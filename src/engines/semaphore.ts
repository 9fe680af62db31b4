/** Lets a fixed number of callers work at once. The others wait, first come, first served. */
export class Semaphore {
  /** How many have acquired it and not yet released it. */
  held = 0;
  readonly size: number;
  readonly #queue = new Set<() => void>();

  constructor(size: number) {
    this.size = size;
  }

  get waiting(): number {
    return this.#queue.size;
  }

  /** Throws the signal's reason when it aborts, and the timeout's error when the wait is too long. */
  async acquire(signal: AbortSignal | undefined, timeout?: { ms: number; error(): Error }): Promise<void> {
    signal?.throwIfAborted();
    if (this.held < this.size) {
      this.held++;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const leave = (error?: unknown): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        this.#queue.delete(leave);
        if (error) reject(error);
        else resolve();
      };
      const abort = (): void => leave(signal?.reason);
      const timer = timeout && setTimeout(() => leave(timeout.error()), timeout.ms);
      signal?.addEventListener('abort', abort);
      this.#queue.add(leave);
    });
  }

  /** The turn passes straight to the next in line, so that a newcomer cannot slip in. */
  release(): void {
    const [next] = this.#queue;
    if (next) next();
    else this.held--;
  }
}
