import type { ReactNode } from 'react';
import type { Agent } from '../../../src/contract/api/agents.ts';
import { useRead } from '../../api/hooks.ts';
import type { AgentSection } from '../../shell/slots.ts';
import { Warnings } from './warnings.tsx';

export default { order: 9, component: AgentWarnings } satisfies AgentSection;

function AgentWarnings({ agent }: { agent: Agent }): ReactNode {
  const { data } = useRead('GET /api/v1/agents/{id}/visitor-warnings', { id: agent.id });
  return <Warnings warnings={data?.current ?? []} />;
}
