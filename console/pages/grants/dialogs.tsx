import type { ReactNode } from 'react';
import type { Grant, GrantInput } from '../../../src/contract/api/agents.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import { useChange, useTask } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Picker } from '../../ui/picker.tsx';
import { TermFields, termsOf } from './terms.tsx';

interface Props {
  title: string;
  /** What is being picked: "Sites" or "Agents". */
  label: string;
  options: Named[];
  grant(id: string, terms: GrantInput): Promise<unknown>;
  onClose(): void;
}

export function AddGrants({ title, label, options, grant, onClose }: Props): ReactNode {
  async function grantPicked(values: FormValues): Promise<void> {
    const picked = values.all('picked');
    if (picked.length === 0) throw new Error('Pick at least one from the list.');
    for (const id of picked) await grant(id, { ...termsOf(values), list: true });
  }
  const add = useTask(grantPicked, { done: 'Granted', onSuccess: onClose });
  return (
    <Dialog title={title} onClose={onClose}>
      <Form submit="Grant" change={add} onCancel={onClose} onSubmit={add.mutate}>
        <Picker label={label} name="picked" options={options} />
        <TermFields />
      </Form>
    </Dialog>
  );
}

export function EditGrant({ grant, onClose }: { grant: Grant; onClose(): void }): ReactNode {
  const edit = useChange('PUT /api/v1/agents/{id}/grants/{siteId}', { done: 'Grant saved', onSuccess: onClose });
  return (
    <Dialog title={`${grant.agent.name} on ${grant.site.name}`} onClose={onClose}>
      <Form
        submit="Save"
        change={edit}
        onCancel={onClose}
        onSubmit={(values) => edit.mutate({ id: grant.agent.id, siteId: grant.site.id, body: termsOf(values, grant) })}
      >
        <TermFields grant={grant} />
      </Form>
    </Dialog>
  );
}
