import { type ReactNode, useState } from 'react';
import { useParams } from 'wouter';
import type { AccessRequest } from '../../../src/contract/api/requests.ts';
import { useRead } from '../../api/hooks.ts';
import { PageHeader } from '../../ui/page-header.tsx';
import { RequestCard } from './card.tsx';

/** Also shows what the answer leads to, such as the code that a site wants after its login. */
export default function RequestPage(): ReactNode {
  const { id = '' } = useParams();
  const [seen] = useState(() => new Set<string>());
  const request = useRead('GET /api/v1/requests/{id}', { id }).data;
  const site = request?.status === 'done' || request?.kind === 'push' ? request.site?.id : undefined;
  const next = useRead('GET /api/v1/requests', { query: { site, all: 'true' } }, { enabled: !!site, every: 2000 }).data;
  // A site has many writes, and only one of the same run that still waits follows from this one.
  const follows = ({ id: other, kind, runId, createdAt, status }: AccessRequest): boolean =>
    createdAt > `${request?.createdAt}` &&
    (kind !== 'write' || seen.has(other) || (runId === request?.runId && status === 'open'));
  const later = (site && next?.filter(follows).reverse()) || [];
  for (const each of later) seen.add(each.id);
  return (
    <>
      <PageHeader title="Request" back={{ href: '/activity', label: 'Activity' }} />
      {[id, ...later.map((each) => each.id)].map((each) => (
        <RequestCard key={each} id={each} />
      ))}
    </>
  );
}
