import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Agent } from '../../../src/contract/api/agents.ts';
import { useRead } from '../../api/hooks.ts';
import type { AgentSection } from '../../shell/slots.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Modes } from './website-access.tsx';

export default { order: 17, component: Conversations } satisfies AgentSection;

function Conversations({ agent }: { agent: Agent }): ReactNode {
  if (!useRead('GET /api/v1/agents/{id}/definition', { id: agent.id }).data) return null;
  const chat = (
    <ButtonLink href={`/chat?agent=${agent.id}`} icon={MessagesSquare}>
      Chat
    </ButtonLink>
  );
  return (
    <Card title="Conversations" description="Talk to it, and add websites as you go." actions={chat}>
      <Modes agent={agent} />
    </Card>
  );
}
