import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { RequestCard } from './card.tsx';

export default { order: 1, component: WaitingPush } satisfies SiteSection;

/** Whoever pressed Check needs the number where they are. */
function WaitingPush({ site }: { site: Site }): ReactNode {
  const every = site.problem?.code === 'code_needed' ? 2000 : 10_000;
  const { data } = useRead('GET /api/v1/requests', { query: { site: site.id } }, { every });
  const push = data?.find(({ kind }) => kind === 'push');
  return push && <RequestCard id={push.id} />;
}
