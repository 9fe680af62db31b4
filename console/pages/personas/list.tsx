import { Drama, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Persona } from '../../../src/contract/api/personas.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Subject } from '../../ui/subject.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { PersonaDialog } from './dialog.tsx';
import { Memory } from './memory.tsx';
import { RunButton } from './run-button.tsx';

const GOAL_SHOWN = 120;

const COLUMNS: Column<Persona>[] = [
  { header: 'Persona', cell: ({ id, name }) => <Subject href={`/personas/${id}`} name={name} icon={Drama} /> },
  { header: 'Goal', cell: ({ goal }) => (goal.length > GOAL_SHOWN ? `${goal.slice(0, GOAL_SHOWN)}…` : goal) },
  { header: 'Between runs', cell: (persona) => <Memory persona={persona} /> },
  { header: 'Added', cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
  { header: 'Actions', actions: true, cell: (persona) => <RunButton persona={persona} small /> },
];

export default function PersonaList(): ReactNode {
  const query = useRead('GET /api/v1/personas');
  const empty = (
    <EmptyState icon={Drama} title="No personas yet">
      Add one to see how a new user gets on with a sign-up. It gets an e-mail address and a password of its own.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Personas"
        description="Made-up users, for runs to play."
        actions={
          <DialogButton variant="primary" icon={Plus} dialog={(close) => <PersonaDialog onClose={close} />}>
            Add persona
          </DialogButton>
        }
      />
      <Card flush>
        <Loaded query={query}>
          {(personas) => (
            <Table label="Personas" columns={COLUMNS} rows={personas} rowKey={({ id }) => id} empty={empty} />
          )}
        </Loaded>
      </Card>
    </>
  );
}
