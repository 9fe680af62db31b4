import { destroying } from '../../ui/impact.tsx';
import './chat.css';
import { Bot, MessagesSquare, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation, useParams, useSearchParams } from 'wouter';
import { randomKey } from '../../../src/client/message-keys.ts';
import type { Conversation } from '../../../src/contract/api/conversations.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { Button, ButtonLink } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Select } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { namesById } from '../../ui/words.ts';
import { Composer } from './composer.tsx';
import { History } from './history.tsx';
import { Thread } from './thread.tsx';
import { WebsiteAccessButton } from './website-access.tsx';

export default function Chat(): ReactNode {
  const { id } = useParams<{ id?: string }>();
  return (
    <>
      <PageHeader
        title="Chat"
        description="Ask an agent to do something on a website. Logins go into a form, never into a message."
        actions={
          <ButtonLink href="/chat" icon={Plus}>
            New chat
          </ButtonLink>
        }
      />
      <div className="chat">
        <div className="stack">{id ? <Earlier key={id} id={id} /> : <Fresh />}</div>
        <History currentId={id} />
      </div>
    </>
  );
}

function Fresh(): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/definitions')}>
      {(definitions) => <Opening agents={definitions.map(({ agent }) => agent)} />}
    </Loaded>
  );
}

function Opening({ agents }: { agents: Named[] }): ReactNode {
  const [search, setSearch] = useSearchParams();
  const [, navigate] = useLocation();
  // Another try after a failure goes to the conversation that the first one may have started.
  const [key] = useState(randomKey);
  const agent = agents.find(({ id }) => id === search.get('agent')) ?? agents[0];
  if (!agent) {
    return (
      <Card>
        <EmptyState icon={Bot} title="No agent to talk to yet" action={<ButtonLink href="/agents">Agents</ButtonLink>}>
          Connect a model under Models, then give an agent a definition on its page.
        </EmptyState>
      </Card>
    );
  }
  const start = async (message: { text: string; key: string }): Promise<void> => {
    const { id } = await call('POST /api/v1/conversations', { body: { agent: agent.id, channel: 'console', key } });
    await call('POST /api/v1/conversations/{id}/messages', { id, body: message });
    navigate(`/chat/${id}`);
  };
  return (
    <>
      <div className="row chat-bar">
        <Select
          aria-label="Agent"
          options={namesById(agents)}
          value={agent.id}
          onChange={({ target }) => setSearch({ agent: target.value }, { replace: true })}
        />
        <WebsiteAccessButton agent={agent} />
      </div>
      <Card>
        <EmptyState icon={MessagesSquare} title={`What should ${agent.name} do?`}>
          For example: “Check my orders on portal.example.com.”
        </EmptyState>
      </Card>
      <Composer send={start} />
    </>
  );
}

function Earlier({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/conversations/{id}', { id })}>
      {(conversation) => (
        <>
          <Bar conversation={conversation} />
          <Thread conversation={conversation} />
        </>
      )}
    </Loaded>
  );
}

function Bar({ conversation: { id, agent, runId } }: { conversation: Conversation }): ReactNode {
  const [, navigate] = useLocation();
  const remove = (): void =>
    confirm({
      title: 'Delete this conversation?',
      body: 'Its messages and transcripts are deleted. The sites that it added stay.',
      action: 'Delete',
      danger: true,
      ...destroying('DELETE /api/v1/conversations/{id}', { id }, () => navigate('/chat')),
    });
  return (
    <div className="row chat-bar">
      <h2>{agent.name}</h2>
      <WebsiteAccessButton agent={agent} />
      {runId && <ButtonLink href={`/runs/${runId}`}>Transcript</ButtonLink>}
      <Button variant="quiet" icon={Trash2} aria-label="Delete conversation" onClick={remove} />
    </div>
  );
}
