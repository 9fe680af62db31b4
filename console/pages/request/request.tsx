import type { ReactNode } from 'react';
import { useParams } from 'wouter';
import { useRead } from '../../api/hooks.ts';
import { PageHeader } from '../../ui/page-header.tsx';
import { RequestCard } from './card.tsx';

/** Also shows what the answer leads to, such as the code that a site wants after its login. */
export default function RequestPage(): ReactNode {
  const { id = '' } = useParams();
  const request = useRead('GET /api/v1/requests/{id}', { id }).data;
  const site = request?.status === 'done' ? request.site?.id : undefined;
  const next = useRead('GET /api/v1/requests', { query: { site, all: 'true' } }, { enabled: !!site, every: 2000 }).data;
  const later = (site && next?.filter(({ createdAt }) => createdAt > `${request?.createdAt}`).reverse()) || [];
  return (
    <>
      <PageHeader title="Request" back={{ href: '/activity', label: 'Activity' }} />
      {[id, ...later.map((each) => each.id)].map((each) => (
        <RequestCard key={each} id={each} />
      ))}
    </>
  );
}
