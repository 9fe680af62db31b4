interface Wish {
  isAlone(): boolean;
  begin(alone: boolean): void;
}

/** Lets work run side by side, or alone where it must. First come, first served. */
export class Turns {
  readonly #queue: Wish[] = [];
  #running = 0;
  #isTakenAlone = false;
  #endedAt = 0;

  get idleMs(): number {
    return this.#running > 0 ? 0 : performance.now() - this.#endedAt;
  }

  /**
   * @param isAlone Asked when the turn comes, as the work before it may change the answer.
   * @param longestMs After this long the others go on, though the work has not ended.
   */
  async during<T>(isAlone: () => boolean, work: (alone: boolean) => Promise<T>, longestMs?: () => number): Promise<T> {
    const alone = await new Promise<boolean>((begin) => {
      this.#queue.push({ isAlone, begin });
      this.#advance();
    });
    let isOver = false;
    const end = (): void => {
      if (isOver) return;
      isOver = true;
      this.#running--;
      this.#endedAt = performance.now();
      this.#isTakenAlone = false;
      this.#advance();
    };
    const timer = longestMs && setTimeout(end, longestMs()).unref();
    try {
      return await work(alone);
    } finally {
      clearTimeout(timer);
      end();
    }
  }

  #advance(): void {
    for (let next = this.#queue[0]; next && !this.#isTakenAlone; next = this.#queue[0]) {
      const alone = next.isAlone();
      if (alone && this.#running > 0) return;
      this.#queue.shift();
      this.#running++;
      this.#isTakenAlone = alone;
      next.begin(alone);
    }
  }
}
