import { Bot, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '../../../src/contract/api/agents.ts';
import { grantState } from '../../../src/contract/grant-state.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { SearchBox } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { NameList } from '../../ui/name-list.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Subject } from '../../ui/subject.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { matching } from '../../ui/words.ts';
import { AddAgent } from './add.tsx';

export default function AgentList(): ReactNode {
  const query = useRead('GET /api/v1/agents');
  const [, navigate] = useLocation();
  const dialog = (close: () => void): ReactNode => (
    <AddAgent onClose={(agent) => (agent ? navigate(`/agents/${agent.id}`) : close())} />
  );
  return (
    <>
      <PageHeader
        title="Agents"
        description="Who browses. Each has its own token, and only the sites that it is granted."
        actions={
          <DialogButton variant="primary" icon={Plus} dialog={dialog}>
            Add agent
          </DialogButton>
        }
      />
      <Card flush>
        <Loaded query={query}>{(agents) => <AgentTable agents={agents} />}</Loaded>
      </Card>
    </>
  );
}

function AgentTable({ agents }: { agents: Agent[] }): ReactNode {
  const { data: grants } = useRead('GET /api/v1/grants');
  const [search, setSearch] = useState('');
  if (agents.length === 0) {
    return (
      <EmptyState icon={Bot} title="No agents yet">
        Add one for each MCP client or program, so that you can switch one off without touching the others.
      </EmptyState>
    );
  }
  const columns: Column<Agent>[] = [
    { header: 'Agent', cell: ({ id, name }) => <Subject href={`/agents/${id}`} name={name} icon={Bot} /> },
    {
      header: 'Sites',
      cell: ({ id }) =>
        grants && (
          <NameList
            things={grants
              .filter((grant) => grant.agent.id === id && grantState(grant) === 'on')
              .map(({ site }) => site)}
          />
        ),
    },
    { header: 'Added', cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
  ];
  return (
    <>
      <div className="toolbar">
        <SearchBox label="Search agents" value={search} onChange={setSearch} />
      </div>
      <Table
        label="Agents"
        columns={columns}
        rows={matching(agents, search, ({ name }) => [name])}
        rowKey={({ id }) => id}
        empty="No agent matches."
      />
    </>
  );
}
