// Taken before the page's scripts, and before `trackTimers`, can replace them.
export const now = performance.now.bind(performance);
export const requestFrame = requestAnimationFrame.bind(globalThis);
const startTimer = setTimeout.bind(globalThis);

let sleepers: (() => void)[] = [];

/** Resolves when `wait` calls back, or after the limit. */
export function within(limitMs: number, wait: (done: () => void) => unknown): Promise<void> {
  return new Promise((resolve) => {
    wait(() => resolve());
    startTimer(resolve, limitMs);
  });
}

/** Resolves at the next `wake`, or after the limit. */
export function nap(limitMs: number): Promise<void> {
  return within(limitMs, (done) => sleepers.push(done));
}

/** Says that something which was waited for has happened. */
export function wake(): void {
  for (const done of sleepers) done();
  sleepers = [];
}
