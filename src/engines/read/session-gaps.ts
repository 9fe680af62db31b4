import { LACKS_RECORDS } from '../../contract/session.ts';
import type { SitePage } from '../session/site-page.ts';

const LACKS_LOGIN =
  'This run is signed out, and the site refused data that the page asked for. What only members see is missing; ' +
  'call request_access if you need it.';

/** What a page that has just loaded may lack because of its session. */
export function sessionGaps(page: SitePage): string[] {
  return [
    ...(page.lacksRecords ? [LACKS_RECORDS] : []),
    ...(!page.lease.signedIn && page.dataRefused ? [LACKS_LOGIN] : []),
  ];
}
