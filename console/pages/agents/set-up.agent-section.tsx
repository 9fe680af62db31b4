import { type ReactNode, useState } from 'react';
import { TOKEN_PLACEHOLDER } from '../../../src/client/mcp-settings.ts';
import type { Agent } from '../../../src/contract/api/agents.ts';
import { useChange } from '../../api/hooks.ts';
import type { AgentSection } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { destroying } from '../../ui/impact.tsx';
import { SetUp, TokenDialog } from './set-up.tsx';

export default { order: 30, component: Connection } satisfies AgentSection;

function Connection({ agent }: { agent: Agent }): ReactNode {
  const [token, setToken] = useState<string>();
  const show = (issued: { token: string }): void => setToken(issued.token);
  const another = useChange('POST /api/v1/agents/{id}/tokens', { toastError: true, onSuccess: show });
  const rotate = (): void =>
    confirm({
      title: `Rotate the token of ${agent.name}?`,
      body: `${agent.editable ? 'All its tokens' : 'Your tokens for it'} stop working at once, and you get a new one.`,
      action: 'Rotate',
      danger: true,
      ...destroying('POST /api/v1/agents/{id}/tokens', { id: agent.id, body: { rotate: true } }, show),
    });
  const actions = (
    <>
      <Button busy={another.isPending} onClick={() => another.mutate({ id: agent.id, body: {} })}>
        New token
      </Button>
      <Button onClick={rotate}>Rotate token</Button>
    </>
  );
  return (
    <Card title="MCP set-up" description="A token acts for the member who made it." actions={actions}>
      <SetUp token={TOKEN_PLACEHOLDER} />
      {token && <TokenDialog agent={agent} token={token} onClose={() => setToken(undefined)} />}
    </Card>
  );
}
