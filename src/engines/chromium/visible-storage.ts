import type { Protocol } from 'devtools-protocol';
import type { OriginStorage } from '../../contract/session.ts';
import { type CdpSession, ProtocolError } from './cdp.ts';
import source from './page/storage.ts?script';

/** Where the empty page seems to be. */
export const EMPTY_PATH = '/keyporter-reads-storage';

const EMPTY_PAGE = { responseCode: 200, responseHeaders: [{ name: 'content-type', value: 'text/html' }], body: '' };

/** The storage of a person's tab and of the same site's frames in it. */
export async function readFrames(tab: CdpSession): Promise<OriginStorage[]> {
  const { frameTree } = await tab.send('Page.getFrameTree');
  const frames = await Promise.all(idsIn(frameTree).map((frameId) => readFrame(tab, frameId)));
  return frames.flatMap((stored) => stored ?? []);
}

/** Reads an origin's storage in a new tab, without a request to the site. */
export async function readFromEmptyPage(tab: CdpSession, origin: string): Promise<OriginStorage[]> {
  tab.on('Fetch.requestPaused', ({ requestId }) => tab.post('Fetch.fulfillRequest', { requestId, ...EMPTY_PAGE }));
  await tab.send('Network.enable');
  await tab.send('Network.setBypassServiceWorker', { bypass: true });
  await tab.send('Fetch.enable');
  await tab.send('Page.navigate', { url: origin + EMPTY_PATH });
  return readFrames(tab);
}

function idsIn({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] {
  return [frame.id, ...childFrames.flatMap(idsIn)];
}

/** A frame that has just gone, or may not use storage, gives nothing. */
async function readFrame(tab: CdpSession, frameId: string): Promise<OriginStorage | undefined> {
  try {
    const { executionContextId: contextId } = await tab.send('Page.createIsolatedWorld', { frameId });
    const call = { expression: `${source}.read()`, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await tab.send('Runtime.evaluate', call);
    return exceptionDetails ? undefined : result.value;
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}
