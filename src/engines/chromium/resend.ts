import type { WireRequest } from '../../contract/traffic.ts';
import { unlessFails } from './failures.ts';
import { type Frame, pageScript } from './frame.ts';
import source from './page/resend.ts?script';
import type { PausedRequest } from './paused-request.ts';
import type { SiteBrowser } from './site-browser.ts';

const inPage = pageScript<typeof import('./page/resend.ts')>(source);

/** A page may not come up with the request at all, as when it is busy or its policy forbids it. */
const STAND_IN_MS = 3000;

/** Where a request came from, as that was at the time. */
export interface Sender {
  frame: Frame | undefined;
  documentId: string | undefined;
  origin: string;
}

export function isStillThere({ frame, documentId }: Sender): boolean {
  return frame !== undefined && frame.documentId === documentId && !frame.detached && !frame.session.ended;
}

/**
 * Sends a request whose original has been given up. An empty one is made for the same address, and gets the original's
 * headers and body while it is paused. A document is loaded where it was meant to be, if that page is still there.
 *
 * @param send Lets the stand-in go, and gives the site's answer.
 * @returns That answer, or nothing if nothing was sent.
 */
export async function resend(
  browser: SiteBrowser,
  request: WireRequest,
  sender: Sender,
  send: (standIn: PausedRequest) => Promise<number | undefined>,
): Promise<number | undefined> {
  const { url, method, headers } = request;
  const { frame, origin } = sender;
  const sendFrom = async (from: Frame, make: () => Promise<void>): Promise<number | undefined> => {
    const claim = browser.guard.claim(from.id, request);
    make().catch(() => undefined);
    const standIn = await unlessFails(claim.made, STAND_IN_MS);
    claim.release();
    return standIn && send(standIn);
  };
  if (request.type === 'document' && frame && isStillThere(sender)) {
    // From a page of another site it would go without the strictest cookies, which an opened address gets.
    const isOpened = method === 'GET' && frame.origin !== url.origin;
    const status = await sendFrom(frame, async () => {
      if (isOpened) await frame.session.send('Page.navigate', { url: url.href, frameId: frame.id });
      else await frame.call(inPage, 'navigate', url.href, method);
    });
    if (status !== undefined) return status;
  }
  const tab = await browser.openTab({ offline: true });
  let fetched: Promise<void> = Promise.resolve();
  try {
    await tab.goto(request.type === 'document' ? url.origin : origin);
    return await sendFrom(tab.mainFrame, () => {
      fetched = tab.mainFrame.call(inPage, 'request', url.href, method, 'cookie' in headers);
      return fetched;
    });
  } finally {
    // Its redirects are followed for as long as the tab lasts.
    await unlessFails(fetched, STAND_IN_MS);
    await tab.close();
  }
}
