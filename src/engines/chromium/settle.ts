import type { Activity } from './activity.ts';
import { sourcesReadBy } from './data-read.ts';
import { browserTimeout } from './failures.ts';
import type { Frame } from './frame.ts';
import { WAIT_LIMIT_MS } from './wait-limits.ts';
import { askWatch } from './watch.ts';

/** A page that is still busy this long after its document arrived is returned as it stands. */
const BUSY_LIMIT_MS = 8000;
/** A sign of loading may go with no request ending. */
const CHECK_MS = 250;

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
 * Returns false if the page stayed busy, still shows that it is loading, or is still owed data. Throws
 * `browser_timeout` if the top document never arrived.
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
    const outcome = activity.remainingMs() || (await checkPage(activity, frames(), leftMs));
    if (typeof outcome === 'boolean') return outcome;
    if (outcome > 0) await activity.changed(Math.min(outcome, leftMs, CHECK_MS));
  }
}

/** With no work left to wait for, asks the frames. Returns how long to wait, or else whether the page is whole. */
async function checkPage(activity: Activity, frames: Frame[], withinMs: number): Promise<number | boolean> {
  const { begun } = activity;
  const requests = { news: activity.takeNews(), areOpen: activity.hasRequests };
  const answers = await Promise.all(
    frames.map((frame) =>
      askWatch(frame, 'quiet', frame.parent ? Math.min(withinMs, WAIT_LIMIT_MS.frame) : withinMs, requests),
    ),
  );
  if (activity.hasUnread) activity.noteReading(await sourcesReadBy(frames));
  const hasGoneOn = (): boolean => activity.begun !== begun || activity.hasNews || activity.remainingMs() > 0;
  const asked = hasGoneOn() || activity.slowReadsMs() === 0 ? [] : frames;
  const signs = await Promise.all(asked.map((frame) => askWatch(frame, 'looksLoading')));
  if (hasGoneOn()) return 0;
  if (signs.includes(true)) return activity.slowReadsMs();
  return !answers.includes(false) && !activity.isOwedData;
}
