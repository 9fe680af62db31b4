import { PageGoneError } from '../chromium/failures.ts';
import { type Frame, pageScript } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import { framesAround, unlessFrameFails } from '../view/page-calls.ts';
import source from './page/main.ts?script';

export const signInScript = pageScript<typeof import('./page/main.ts')>(source, (frame, script) =>
  frame.call(script, 'survey', 'a'),
);

/** The result of a call into a page, or nothing if its document went away first. */
export async function unlessGone<Value>(call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof PageGoneError) return undefined;
    throw error;
  }
}

/** Reads every frame of a tab at once, the top one first. An embedded frame that hangs or fails is left out. */
export async function inEachFrame<Found>(
  tab: Tab,
  read: (frame: Frame) => Promise<Found>,
): Promise<{ top?: Found; embedded: NonNullable<Found>[] }> {
  const [top, ...embedded] = await Promise.all(
    tab.frames().map((frame) => (frame.parent ? unlessFrameFails(read(frame)) : unlessGone(read(frame)))),
  );
  return { top, embedded: embedded.flatMap((found) => found ?? []) };
}

/** A document cannot tell that the frame it is in is transparent, or parked off the page. */
export function isFrameShown(frame: Frame): Promise<boolean> {
  return holdsForOwners(frame, 'isVisible');
}

/** Whether a test holds for the element that embeds a frame, and for each one that embeds that. */
export async function holdsForOwners(frame: Frame, test: 'isVisible' | 'standsAlone'): Promise<boolean> {
  const embedded = framesAround(frame).filter((each) => each.parent);
  const results = await Promise.all(embedded.map((each) => unlessGone(each.callOnOwner(signInScript, test))));
  return results.every(Boolean);
}
