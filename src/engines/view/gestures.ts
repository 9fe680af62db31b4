import { pageScript } from '../chromium/frame.ts';
import source from '../chromium/page/pressed-at.ts?script';
import type { Spot } from './aiming.ts';
import { unlessFrameFails } from './page-calls.ts';
import type { StepContext } from './step-context.ts';

const pressed = pageScript<typeof import('../chromium/page/pressed-at.ts')>(source, (frame, script) =>
  frame.call(script, 'focused'),
);

/** Tells the watch what the pointer is about to press. Like `noteKey`, it is the last moment to call a step off. */
export async function notePress(
  { step, signal, options: { watch } }: StepContext,
  { frame, inner }: Spot,
): Promise<void> {
  if (watch && step) watch.noteGesture(step, await unlessFrameFails(frame.call(pressed, 'at', inner.x, inner.y)));
  signal?.throwIfAborted();
}

/** Tells the watch what a key is about to go to. */
export async function noteKey({ step, signal, tab, options: { watch } }: StepContext): Promise<void> {
  if (watch && step) {
    const found = await Promise.all(tab.frames().map((frame) => unlessFrameFails(frame.call(pressed, 'focused'))));
    watch.noteGesture(step, found.findLast(Boolean));
  }
  signal?.throwIfAborted();
}
