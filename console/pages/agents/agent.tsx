import type { ReactNode } from 'react';
import { useParams } from 'wouter';
import { useRead } from '../../api/hooks.ts';
import { type AgentSection, inOrder } from '../../shell/slots.ts';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';

const sections = inOrder(
  import.meta.glob<AgentSection>('../*/*.agent-section.tsx', { eager: true, import: 'default' }),
);

export default function AgentPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const query = useRead('GET /api/v1/agents/{id}', { id });
  return (
    <>
      <PageHeader
        title={query.data?.name ?? 'Agent'}
        description={<code>{query.data?.id}</code>}
        back={{ href: '/agents', label: 'Agents' }}
      />
      <Loaded query={query}>
        {(agent) => sections.map((section) => <section.component key={section.key} agent={agent} />)}
      </Loaded>
    </>
  );
}
