import { type ReactNode, useState } from 'react';
import type { Agent } from '../../../src/contract/api/agents.ts';
import type { Consent } from '../../../src/contract/api/oauth.ts';
import { useChange, useIdentity, useRead } from '../../api/hooks.ts';
import { setSession } from '../../api/session.ts';
import { Button } from '../../ui/button.tsx';
import { Card, Facts } from '../../ui/card.tsx';
import { SelectField } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { WorkspaceSwitcher } from '../account/switcher.tsx';

const SITES_NAMED = 12;
const MAY = { read: 'read', ask: 'read and ask for changes on', act: 'act on' };

export default function Authorize(): ReactNode {
  const request = location.search.slice(1);
  const agents = useRead('GET /api/v1/agents');
  return (
    <>
      <PageHeader
        title="Connect an MCP client"
        description="It will browse as one of your agents, and never see a password."
      />
      <Loaded query={useRead('GET /api/v1/consent', { query: { request } })}>
        {(consent) => (
          <Card>
            <Client {...consent} />
            <WorkspaceSwitcher onSwitch={({ token }) => setSession(token)} />
            <Loaded query={agents}>{(list) => <Answer request={request} agents={list} />}</Loaded>
          </Card>
        )}
      </Loaded>
    </>
  );
}

function Client({ clientName, publishedBy, redirectUri, loopback }: Consent): ReactNode {
  const { host } = new URL(redirectUri);
  return (
    <>
      <Facts
        facts={{
          'Calls itself': <bdi>{clientName}</bdi>,
          'Published by': publishedBy ?? 'Unknown: it registered itself',
          'Redirects to': <strong>{host}</strong>,
          'Acts for': useIdentity().member.name,
        }}
      />
      <Notice tone="warning">
        {loopback
          ? 'Access goes to a program on this computer, which can call itself anything.'
          : `Access goes to whoever runs ${host}.`}{' '}
        Allow it only if you have just asked it to connect.
      </Notice>
    </>
  );
}

/** No agent is chosen in advance, so that one stray click cannot give access. */
function Answer({ request, agents }: { request: string; agents: Agent[] }): ReactNode {
  const [agent, setAgent] = useState('');
  const answer = useChange('POST /api/v1/consent', { onSuccess: ({ redirect }) => location.replace(redirect) });
  const busy = answer.isPending || answer.isSuccess;
  const add = (
    <a href="/agents" target="_blank" rel="noreferrer">
      Add or change agents in a new tab
    </a>
  );
  return (
    <>
      <SelectField
        label="Agent"
        options={{ '': 'Choose an agent', ...Object.fromEntries(agents.map(({ id, name }) => [id, name])) }}
        value={agent}
        onChange={(event) => setAgent(event.target.value)}
        hint={add}
      />
      {agent && <Reach agent={agent} />}
      <ErrorNote error={answer.error} />
      <div className="form-actions">
        <Button onClick={() => answer.mutate({ body: { request, agent: null } })}>Refuse</Button>
        <Button
          variant="primary"
          disabled={!agent}
          busy={busy}
          onClick={() => answer.mutate({ body: { request, agent } })}
        >
          Allow
        </Button>
      </div>
    </>
  );
}

function Reach({ agent }: { agent: string }): ReactNode {
  const grants = useRead('GET /api/v1/grants', { query: { agent } }).data?.filter(({ enabled }) => enabled);
  if (!grants) return null;
  const named = grants
    .slice(0, SITES_NAMED)
    .map(
      ({ site, access, showCredentials }) =>
        `${MAY[access]} ${site.name}${showCredentials ? ' (and see its API keys)' : ''}`,
    );
  const more = grants.length > SITES_NAMED ? `, and ${grants.length - SITES_NAMED} more` : '';
  return (
    <p role="status">
      {grants.length > 0 ? `With your logins it can ${named.join(', ')}${more}.` : 'This agent has no sites yet.'} It
      also gets any site that is granted to the agent later. You can revoke it on your Account page.
    </p>
  );
}
