import type { LiveFrame } from '../contract/api/requests.ts';
import type { Tab } from './tab.ts';

/** Chromium draws no more frames than are acknowledged, so this keeps an animation from taking a whole core. */
const FRAME_MS = 60;

/**
 * Sends a picture of the tab whenever it changes, with nothing masked.
 *
 * @returns What stops it.
 */
export function startScreencast({ session }: Tab, onFrame: (frame: LiveFrame) => void): () => void {
  const stopListening = session.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
    onFrame({ jpeg: data, width: Math.round(metadata.deviceWidth), height: Math.round(metadata.deviceHeight) });
    setTimeout(() => session.post('Page.screencastFrameAck', { sessionId }), FRAME_MS).unref();
  });
  session.post('Page.startScreencast', { format: 'jpeg', quality: 80 });
  return () => {
    stopListening();
    session.post('Page.stopScreencast');
  };
}
