import { WORLD_NAME } from './frame.ts';
import menus from './page/menus.ts?script';
import type { Tab } from './tab.ts';

/** Chromium draws no more frames than are acknowledged, so this keeps an animation from taking a whole core. */
const FRAME_MS = 60;

const prepared = new WeakSet<Tab>();

/**
 * Sends a picture of the tab whenever it changes, with nothing masked. It is in base64, and sized in CSS pixels.
 *
 * @returns What stops it.
 */
export function startScreencast(
  tab: Tab,
  onFrame: (frame: { jpeg: string; width: number; height: number }) => void,
): () => void {
  const { session } = tab;
  if (!prepared.has(tab)) {
    prepared.add(tab);
    const source = `(${menus}).drawMenusInPage()`;
    session.post('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD_NAME, runImmediately: true });
  }
  const start = (): void => session.post('Page.startScreencast', { format: 'jpeg', quality: 80 });
  let unanswered = 0;
  let mayHaveSkipped = false;
  const stopListening = session.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
    onFrame({ jpeg: data, width: Math.round(metadata.deviceWidth), height: Math.round(metadata.deviceHeight) });
    if (++unanswered > 1) mayHaveSkipped = true;
    setTimeout(() => {
      session.post('Page.screencastFrameAck', { sessionId });
      if (--unanswered > 0 || !mayHaveSkipped) return;
      // A frame that was skipped is not made up for, and it may have been the last of a burst.
      mayHaveSkipped = false;
      session.post('Page.stopScreencast');
      start();
    }, FRAME_MS).unref();
  });
  start();
  return () => {
    stopListening();
    mayHaveSkipped = false;
    session.post('Page.stopScreencast');
  };
}
