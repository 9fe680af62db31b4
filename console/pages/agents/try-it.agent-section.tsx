import type { ReactNode } from 'react';
import type { Agent } from '../../../src/contract/api/agents.ts';
import { useRead } from '../../api/hooks.ts';
import type { AgentSection } from '../../shell/slots.ts';
import { Card } from '../../ui/card.tsx';
import { TryIt } from './try-it.tsx';

export default { order: 11, component: TryItCard } satisfies AgentSection;

function TryItCard({ agent }: { agent: Agent }): ReactNode {
  const { data: sites } = useRead('GET /api/v1/sites');
  const granted = sites?.find(({ agents }) => agents.some(({ id }) => id === agent.id));
  return (
    <Card title="Try it" description="Shows a page exactly as this agent gets it, or why it is refused.">
      <TryIt agent={agent} url={granted?.url} />
    </Card>
  );
}
