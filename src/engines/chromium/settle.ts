import type { Activity } from './activity.ts';
import { ProtocolError } from './cdp.ts';
import { browserTimeout, PageGoneError, unlessFails } from './failures.ts';
import type { Frame } from './frame.ts';
import type { Watch } from './page/watch.ts';
import { WAIT_LIMIT_MS } from './wait-limits.ts';
import { WATCH_NAME } from './watch.ts';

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

/** An embedded frame that hangs or has crashed in its own process does not hold up the page around it. */
function askWatch(frame: Frame, question: keyof Watch, withinMs: number = WAIT_LIMIT_MS.frame): Promise<unknown> {
  if (!frame.parent) return evaluateWatch(frame, question, withinMs);
  const limitMs = Math.min(withinMs, WAIT_LIMIT_MS.frame);
  return unlessFails(evaluateWatch(frame, question, limitMs), limitMs);
}

async function evaluateWatch({ session, worlds }: Frame, question: keyof Watch, withinMs: number): Promise<unknown> {
  if (!worlds.page) return undefined;
  try {
    const { result } = await session.send('Runtime.evaluate', {
      expression: `globalThis[Symbol.for('${WATCH_NAME}')].${question}(${withinMs})`,
      uniqueContextId: worlds.page.uniqueId,
      awaitPromise: true,
      silent: true,
    });
    return result.value;
  } catch (error) {
    if (error instanceof ProtocolError || error instanceof PageGoneError) return undefined;
    throw error;
  }
}
