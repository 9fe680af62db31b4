import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '../../../src/contract/api/agents.ts';
import type { AgentSection } from '../../shell/slots.ts';
import { DrasticActions } from '../../ui/drastic-actions.tsx';
import { destroying } from '../../ui/impact.tsx';

export default { order: 100, component: Remove } satisfies AgentSection;

function Remove({ agent: { id, name, editable } }: { agent: Agent }): ReactNode {
  const [, navigate] = useLocation();
  if (!editable) return null;
  return (
    <DrasticActions
      title="Reset or delete"
      name={name}
      actions={[
        {
          verb: 'Reset',
          effect: 'Drops what its browsing has left. Its sites that hold a login sign in anew.',
          done: 'Agent reset',
          ...destroying('POST /api/v1/agents/{id}/reset', { id }),
        },
        {
          verb: 'Delete',
          effect:
            'Deletes the agent with its tokens, grants, channels, conversations and runs. Its sites stay signed in.',
          done: 'Agent deleted',
          danger: true,
          ...destroying('DELETE /api/v1/agents/{id}', { id }, () => navigate('/agents')),
        },
      ]}
    />
  );
}
