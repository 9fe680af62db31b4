import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Workspace } from '../../../src/contract/api/members.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { refresh } from '../../api/queries.ts';
import { setSession } from '../../api/session.ts';
import type { Section } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { type Destroyer, destroying, ImpactList, useImpact } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';

/** A change that takes a workspace's name: a new one, or its own to confirm. */
interface Naming {
  title: string;
  description?: string;
  label?: string;
  name?: string;
  submit: string;
  impact?: Destroyer['impact'];
  run(name: string): Promise<unknown>;
}

const ADDING: Naming = {
  title: 'New workspace',
  description: 'You become its first admin. Switch to it in the menu, to invite people.',
  submit: 'Add workspace',
  run: (name) => call('POST /api/v1/workspaces', { body: { name } }),
};

function renaming({ id, name }: Workspace): Naming {
  const run: Naming['run'] = (typed) => call('PATCH /api/v1/workspaces/{id}', { id, body: { name: typed } });
  return { title: `Rename ${name}`, name, submit: 'Rename', run };
}

function deleting({ id, name }: Workspace, first: Workspace): Naming {
  return {
    title: `Delete ${name}?`,
    description: 'Its members, sites, logins, agents and activity are deleted for good, with its data key.',
    label: 'Type its name to confirm',
    submit: 'Delete for good',
    impact: destroying('DELETE /api/v1/workspaces/{id}', { id }).impact,
    async run(typed) {
      if (typed !== name) throw new Error('That is not its name. Nothing was deleted.');
      // The token of a deleted workspace would end with it.
      if ((await call('GET /api/v1/me')).workspace.id === id) {
        setSession((await call('POST /api/v1/account/switch', { body: { workspace: first.id } })).token);
      }
      await call('DELETE /api/v1/workspaces/{id}', { id });
      await refresh();
    },
  };
}

function Workspaces(): ReactNode {
  const workspaces = useRead('GET /api/v1/workspaces');
  const [naming, setNaming] = useState<Naming>();
  return (
    <Card
      title="Workspaces"
      description="Keep teams apart. Each has its own members, sites, agents and data key."
      actions={
        <Button icon={Plus} onClick={() => setNaming(ADDING)}>
          New workspace
        </Button>
      }
      flush
    >
      <Loaded query={workspaces}>
        {(rows) => (
          <Table label="Workspaces" columns={columns(rows[0], setNaming)} rows={rows} rowKey={({ id }) => id} />
        )}
      </Loaded>
      {naming && <NameDialog naming={naming} onClose={() => setNaming(undefined)} />}
    </Card>
  );
}

function columns(first: Workspace | undefined, ask: (naming: Naming) => void): Column<Workspace>[] {
  const actions = (workspace: Workspace): ReactNode => (
    <>
      <Button small onClick={() => ask(renaming(workspace))}>
        Rename
      </Button>
      {first && workspace !== first && (
        <Button small onClick={() => ask(deleting(workspace, first))}>
          Delete
        </Button>
      )}
    </>
  );
  return [
    { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
    { header: 'Members', cell: ({ members }) => members },
    { header: 'Made', cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
    { header: 'Actions', actions: true, cell: actions },
  ];
}

function NameDialog({ naming, onClose }: { naming: Naming; onClose(): void }): ReactNode {
  const task = useTask(naming.run, { onSuccess: onClose });
  const impact = useImpact(naming.impact);
  return (
    <Dialog title={naming.title} description={naming.description} size="small" onClose={onClose}>
      <Form
        submit={naming.submit}
        change={task}
        onCancel={onClose}
        onSubmit={(values) => task.mutate(values.text('name'))}
      >
        {naming.impact && <ImpactList query={impact} />}
        <TextField label={naming.label ?? 'Name'} name="name" defaultValue={naming.name} maxLength={100} required />
      </Form>
    </Dialog>
  );
}

export default { order: 10, component: Workspaces } satisfies Section;
