import type { CdpSession } from './cdp.ts';

const MOST_KEPT = 100;

/** The requests for data that the present page has had answered with 401, and has not repeated with success. */
export class RefusedData {
  readonly urls = new Set<string>();

  constructor(mainFrameId: string, session: CdpSession) {
    session.on('Network.responseReceived', ({ type, response: { url, status } }) => {
      if (type !== 'XHR' && type !== 'Fetch') return;
      const [address = url] = url.split('?', 1);
      if (status < 400) this.urls.delete(address);
      else if (status === 401 && this.urls.size < MOST_KEPT) this.urls.add(address);
    });
    session.on('Page.frameNavigated', ({ frame }) => frame.id === mainFrameId && this.urls.clear());
  }
}
