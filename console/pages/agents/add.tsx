import { type ReactNode, useState } from 'react';
import type { Agent } from '../../../src/contract/api/agents.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { Picker } from '../../ui/picker.tsx';
import { TokenDialog } from './set-up.tsx';

interface Props {
  /** The ids of the sites that are ticked at first. */
  picked?: string[];
  /** Gets the agent, if one was added. */
  onClose(agent?: Agent): void;
}

export function AddAgent({ picked, onClose }: Props): ReactNode {
  const { data: sites = [] } = useRead('GET /api/v1/sites');
  const options = sites.filter(({ editable }) => editable);
  // Kept apart from the task's outcome: the token is shown only once, so a grant that fails must not lose it.
  const [added, setAdded] = useState<Agent & { token: string }>();
  const add = useTask(async (values: FormValues) => {
    const agent = await call('POST /api/v1/agents', { body: { name: values.text('name') } });
    setAdded(agent);
    for (const siteId of values.all('sites'))
      await call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId, body: {} });
  });
  if (added && !add.isPending) {
    return (
      <TokenDialog agent={added} token={added.token} onClose={() => onClose(added)}>
        <ErrorNote error={add.error} />
      </TokenDialog>
    );
  }
  return (
    <Dialog title="Add an agent" onClose={() => onClose()}>
      <Form submit="Add agent" change={add} onCancel={() => onClose()} onSubmit={add.mutate}>
        <TextField label="Name" name="name" required maxLength={100} placeholder="claude-code" />
        {options.length > 0 && (
          <Picker label="Sites that it may read" name="sites" options={options} initial={picked} />
        )}
      </Form>
    </Dialog>
  );
}
