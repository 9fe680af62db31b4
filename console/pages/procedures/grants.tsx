import type { ReactNode } from 'react';
import type { Grant } from '../../../src/contract/api/agents.ts';
import type { Procedure } from '../../../src/contract/api/procedures.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { type Column, Table } from '../../ui/table.tsx';

const WITHOUT_NAMING = { read: 'Are stopped', ask: 'Wait for a person', act: 'Are sent' };

/** What becomes of its writes, for each agent that has its site. */
export function Grants({ procedure }: { procedure: Procedure }): ReactNode {
  const { id, name, site, editable, version, writes } = procedure;
  const query = useRead('GET /api/v1/grants', { query: { site: site.id } });
  const toggle = useTask(
    async ({ agent, procedures }: Grant) => {
      const others = procedures.filter((each) => each !== name);
      // A yes is for the steps that are on screen.
      const given = others.length < procedures.length ? others : [...others, `${id}@${version}`];
      return call('PUT /api/v1/agents/{id}/grants/{siteId}', {
        id: agent.id,
        siteId: site.id,
        body: { procedures: given },
      });
    },
    { toastError: true },
  );
  if (writes.length === 0) return null;
  const columns: Column<Grant>[] = [
    { header: 'Agent', cell: ({ agent }) => agent.name },
    {
      header: 'Its writes',
      cell: ({ access, procedures, changedProcedures }) => (
        <div className="row">
          {procedures.includes(name) ? 'Are sent: the grant names it' : WITHOUT_NAMING[access]}
          {changedProcedures.includes(name) && <Badge tone="warning">Changed since it was granted</Badge>}
        </div>
      ),
    },
    {
      header: 'Actions',
      actions: true,
      cell(grant) {
        const isNamed = grant.procedures.includes(name);
        if (!editable || (grant.access === 'act' && !isNamed)) return null;
        return (
          <Button small busy={toggle.isPending} onClick={() => toggle.mutate(grant)}>
            {isNamed ? 'Take back' : 'Grant it'}
          </Button>
        );
      },
    },
  ];
  return (
    <Card title="Agents" description="One that is granted it may make this change unasked, and no other." flush>
      <Loaded query={query}>
        {(grants) => (
          <Table
            label="Agents"
            columns={columns}
            rows={grants}
            rowKey={({ agent }) => agent.id}
            empty="No agent has this site yet."
          />
        )}
      </Loaded>
    </Card>
  );
}
