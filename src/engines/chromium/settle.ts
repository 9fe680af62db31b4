import type { Activity } from './activity.ts';
import { browserTimeout } from './failures.ts';
import type { Frame } from './frame.ts';
import { askWatch } from './watch.ts';

/** A page that is still busy this long after its document arrived is returned as it stands. */
const BUSY_LIMIT_MS = 8000;

/** Waits until the top document is parsed. Throws `browser_timeout` at the deadline. */
export async function untilParsed(activity: Activity, mainFrame: Frame, timeoutMs: number): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (activity.loading) {
    const leftMs = deadline - performance.now();
    if (leftMs <= 0) throw browserTimeout(timeoutMs);
    await activity.changed(Math.min(leftMs, activity.remainingMs(mainFrame.id)));
  }
}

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
    const leftMs = limit - now;
    if (leftMs <= 0) {
      if (activity.loading) throw browserTimeout(timeoutMs);
      return false;
    }
    const waitMs = activity.remainingMs() || (await checkPage(activity, frames(), leftMs));
    if (waitMs === undefined) return true;
    if (waitMs > 0) await activity.changed(Math.min(waitMs, leftMs));
  }
}

/** With no work left to wait for, asks the frames. Returns nothing when all is settled, else how long to wait. */
async function checkPage(activity: Activity, frames: Frame[], withinMs: number): Promise<number | undefined> {
  const { begun } = activity;
  const hadSlowReads = activity.slowReadsMs() > 0;
  await Promise.all(frames.map((frame) => askWatch(frame, 'quiet', withinMs)));
  if (activity.begun !== begun) return 0;
  if (!hadSlowReads) return undefined;
  const signs = await Promise.all(frames.map((frame) => askWatch(frame, 'looksLoading')));
  return signs.includes(true) ? activity.slowReadsMs() : undefined;
}
