import type { ReactNode } from 'react';
import type { WebsiteSwitches } from '../../../src/contract/api/conversations.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import type { Section } from '../../shell/slots.ts';
import { Card } from '../../ui/card.tsx';
import { Switch } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { type Column, Table } from '../../ui/table.tsx';

export default { order: 20, component: Switches } satisfies Section;

type Row = { id: string; name: string; on: boolean; kind: string };

/** An agent's own switch matters only while its workspace's is off. */
function rowsOf(workspaces: WebsiteSwitches): Row[] {
  return workspaces.flatMap(({ agents, ...workspace }) => [
    { ...workspace, kind: 'Whole workspace' },
    ...(workspace.on ? [] : agents.map((agent) => ({ ...agent, kind: `Agent in ${workspace.name}` }))),
  ]);
}

function Switches(): ReactNode {
  const change = useChange('PUT /api/v1/website-switches/{id}', { toastError: true });
  const toggle = ({ id, name, on }: Row): ReactNode => (
    <Switch
      label={`Websites from conversations for ${name}`}
      checked={on}
      onChange={(next) => change.mutate({ id, body: { on: next } })}
    />
  );
  const columns: Column<Row>[] = [
    { header: 'For', cell: ({ name }) => <strong>{name}</strong> },
    { header: 'Covers', cell: ({ kind }) => kind },
    { header: 'On', cell: toggle },
  ];
  return (
    <Card
      title="Websites from conversations"
      description="Lets an agent's admins add sites while they chat. Agents made while it is on start on Automatic; earlier ones stay Off until an admin picks a mode."
      flush
    >
      <Loaded query={useRead('GET /api/v1/website-switches')}>
        {(workspaces) => <Table label="Switches" columns={columns} rows={rowsOf(workspaces)} rowKey={({ id }) => id} />}
      </Loaded>
    </Card>
  );
}
