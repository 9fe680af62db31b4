import type { Activity } from './activity.ts';
import { ProtocolError } from './cdp.ts';
import { browserTimeout, PageGoneError } from './failures.ts';
import type { Frame } from './frame.ts';
import { WATCH_NAME } from './watch.ts';

/** A page that is still busy this long after its document arrived is returned as it stands. */
const BUSY_LIMIT_MS = 8000;

/**
 * Waits until no navigation or request is under way and every frame is quiet, with nothing begun in between.
 *
 * Returns false if the page stayed busy. Throws `browser_timeout` if the top document never arrived.
 */
export async function settle(activity: Activity, frames: () => Frame[], timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  let limit = deadline;
  for (;;) {
    const now = performance.now();
    limit = activity.loading ? deadline : Math.min(limit, now + BUSY_LIMIT_MS);
    if (now >= limit) {
      if (activity.loading) throw browserTimeout(timeoutMs);
      return false;
    }
    const remainingMs = activity.remainingMs();
    if (remainingMs > 0) {
      await activity.changed(Math.min(remainingMs, limit - now));
      continue;
    }
    const { begun } = activity;
    await Promise.all(frames().map((frame) => quiet(frame, limit - now)));
    if (activity.begun === begun) return true;
  }
}

async function quiet({ session, worlds }: Frame, withinMs: number): Promise<void> {
  if (!worlds.page) return;
  try {
    await session.send('Runtime.evaluate', {
      expression: `globalThis[Symbol.for('${WATCH_NAME}')](${withinMs})`,
      uniqueContextId: worlds.page.uniqueId,
      awaitPromise: true,
      silent: true,
    });
  } catch (error) {
    if (!(error instanceof ProtocolError || error instanceof PageGoneError)) throw error;
  }
}
