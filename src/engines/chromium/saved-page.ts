import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

/** Any other type is a file, which the browser shows in a page of its own and does not hand over. */
const WEB_PAGE = /^$|html/i;

export function isWebPage(contentType = ''): boolean {
  return WEB_PAGE.test(contentType);
}

export function isAnswered({ responseStatusCode, responseErrorReason }: Paused): boolean {
  return responseStatusCode !== undefined || responseErrorReason !== undefined;
}

/** Lets a paused response through, as a download if it is a file. */
export function saveIfFile(session: CdpSession, paused: Paused): void {
  const { requestId, responseStatusCode: responseCode, responseHeaders: given = [] } = paused;
  const type = given.findLast(({ name }) => /^content-type$/i.test(name))?.value;
  if (responseCode !== 200 || isWebPage(type)) return void session.post('Fetch.continueRequest', { requestId });
  const others = given.filter(({ name }) => !/^content-disposition$/i.test(name));
  const responseHeaders = [...others, { name: 'Content-Disposition', value: 'attachment' }];
  session.post('Fetch.continueResponse', { requestId, responseCode, responseHeaders });
}
