import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import { RequestCard } from '../request/card.tsx';

/** What waits for the member on this site, such as the code for a sign-in that is being held. */
export function SiteRequests({ site }: { site: Site }): ReactNode {
  const { data: requests } = useRead('GET /api/v1/requests', { query: { site: site.id } });
  return requests?.map(({ id }) => <RequestCard key={id} id={id} />);
}
