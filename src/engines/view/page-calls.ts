import { PageGoneError, unlessFails } from '../chromium/failures.ts';
import { type Frame, pageScript } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import { type Pass, withClosedRoots } from './closed-roots.ts';
import type * as InPage from './page/main.ts';
import source from './page/main.ts?script';

/** The code of `page/`, for `Frame.call`. */
export const inPage = pageScript<typeof InPage>(source, (frame, script) => frame.call(script, 'outline'));

/** An advertisement that hangs must not hold up the page around it. */
const FRAME_TIMEOUT_MS = 5000;
const READ_ATTEMPTS = 4;

const ownerIds = new WeakMap<Frame, number>();

/** The number by which the parent document knows a frame's owner: its `<iframe>` element. */
export async function ownerIdOf(frame: Frame): Promise<number> {
  const ownerId = ownerIds.get(frame) ?? (await frame.callOnOwner(inPage, 'ownerIdOf'));
  ownerIds.set(frame, ownerId);
  return ownerId;
}

/** A frame and those around it, innermost first. */
export function framesAround(frame: Frame): Frame[] {
  return frame.parent ? [frame, ...framesAround(frame.parent)] : [frame];
}

/** What was read from a frame, and from the visible frames in it by owner id. */
export interface FrameReading<Found> {
  frame: Frame;
  found: Found;
  children: Map<number, FrameReading<Found>>;
}

export interface FrameReader<Found> {
  read(frame: Frame): Promise<Pass<Found>>;
  ownerIdsIn(found: Found): number[];
}

/** Waits for work on an embedded frame, and gives nothing if the frame has gone or hangs. */
export function unlessFrameFails<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return unlessFails(work, FRAME_TIMEOUT_MS);
}

async function readFrame<Found>(tab: Tab, frame: Frame, reader: FrameReader<Found>): Promise<FrameReading<Found>> {
  const found = await withClosedRoots(frame, inPage, () => reader.read(frame));
  const children = new Map<number, FrameReading<Found>>();
  const embedded = tab.frames().filter((each) => each.parent === frame);
  const visible = embedded.length > 0 ? reader.ownerIdsIn(found) : [];
  const readChild = async (child: Frame): Promise<void> => {
    const ownerId = await ownerIdOf(child);
    if (visible.includes(ownerId)) children.set(ownerId, await readFrame(tab, child, reader));
  };
  if (visible.length > 0) await Promise.all(embedded.map((child) => unlessFrameFails(readChild(child))));
  return { frame, found, children };
}

/** Repeats work that only reads, when the page navigates under it. */
export async function despiteNavigation<Value>(tab: Tab, read: () => Promise<Value>): Promise<Value> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof PageGoneError) || attempt === READ_ATTEMPTS) throw error;
      await tab.settle();
    }
  }
}

/** Reads a tab's top document and the frames that it shows. */
export function readFrames<Found>(tab: Tab, reader: FrameReader<Found>): Promise<FrameReading<Found>> {
  return despiteNavigation(tab, () => readFrame(tab, tab.mainFrame, reader));
}
