import type { ErrorCode } from '../contract/errors.ts';

/** Upper bounds, in seconds. */
export const DURATION_BUCKETS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

interface Durations {
  count: number;
  seconds: number;
  /** How many took at most each of the buckets. */
  within: number[];
}

/**
 * What this process has answered, counted from its start without the metrics library. Every key is a name from the
 * code, never one that a caller chose.
 */
export const tallies = {
  requests: new Map<string, Durations>(),
  failures: new Map<ErrorCode, number>(),
  underWay: 0,
};

/** Does the work of a route, and counts how long it took. */
export async function timed<T>(route: string, work: () => Promise<T>): Promise<T> {
  const started = performance.now();
  tallies.underWay++;
  try {
    return await work();
  } finally {
    tallies.underWay--;
    const seconds = (performance.now() - started) / 1000;
    const before = tallies.requests.get(route);
    tallies.requests.set(route, {
      count: (before?.count ?? 0) + 1,
      seconds: (before?.seconds ?? 0) + seconds,
      within: DURATION_BUCKETS.map((bound, i) => (before?.within[i] ?? 0) + (seconds <= bound ? 1 : 0)),
    });
  }
}
