import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';

export interface Timer {
  /** Resolves once a chore that is under way has ended. */
  close(): Promise<void>;
}

/**
 * Does a chore again and again, with a pause between two. An outage is logged when it starts and when it ends.
 *
 * @example const timer = repeat(log, 'deleting old mail', 600_000, () => sweepMail(db));
 */
export function repeat(
  log: Logger,
  name: string,
  pauseMs: number,
  chore: () => unknown,
  firstPauseMs = pauseMs,
): Timer {
  const stopping = new AbortController();
  const pause = (ms: number): Promise<boolean> =>
    sleep(ms, true, { signal: stopping.signal, ref: false }).catch(() => false);

  async function keepOn(): Promise<void> {
    let failing = false;
    for (let ms = firstPauseMs; await pause(ms); ms = pauseMs) {
      try {
        await chore();
        if (failing) log.info(`${name} recovered`);
        failing = false;
      } catch (err) {
        if (!failing) log.error({ err }, `${name} failed`);
        failing = true;
      }
    }
  }

  const running = keepOn();
  return {
    close() {
      stopping.abort();
      return running;
    },
  };
}
