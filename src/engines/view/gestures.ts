import { type Frame, type Point, pageScript } from '../chromium/frame.ts';
import source from '../chromium/page/pressed-at.ts?script';
import type { Tab } from '../chromium/tab.ts';
import type { Pressed } from '../writes/pressed.ts';
import type { Spot } from './aiming.ts';
import { unlessFrameFails } from './page-calls.ts';
import type { StepContext } from './step-context.ts';

const pressed = pageScript<typeof import('../chromium/page/pressed-at.ts')>(source, (frame, script) =>
  frame.call(script, 'focused'),
);

export function pressedAt(frame: Frame, { x, y }: Point): Promise<Pressed | undefined> {
  return unlessFrameFails(frame.call(pressed, 'at', x, y));
}

export async function pressedByKey(tab: Tab): Promise<Pressed | undefined> {
  const found = await Promise.all(tab.frames().map((frame) => unlessFrameFails(frame.call(pressed, 'focused'))));
  return found.findLast(Boolean);
}

/** Tells the watch what the pointer is about to press. Like `noteKey`, it is the last moment to call a step off. */
export async function notePress(
  { step, signal, options: { watch } }: StepContext,
  { frame, inner }: Spot,
): Promise<void> {
  if (watch && step) watch.noteGesture(step, await pressedAt(frame, inner));
  signal?.throwIfAborted();
}

/** Tells the watch what a key is about to go to. */
export async function noteKey({ step, signal, tab, options: { watch } }: StepContext): Promise<void> {
  if (watch && step) watch.noteGesture(step, await pressedByKey(tab));
  signal?.throwIfAborted();
}
