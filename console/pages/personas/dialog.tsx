import type { ReactNode } from 'react';
import type { Persona } from '../../../src/contract/api/personas.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, TextArea, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';

/** Adds a persona, or edits the one given. */
export function PersonaDialog({ persona, onClose }: { persona?: Persona; onClose(): void }): ReactNode {
  const done = persona ? 'Persona saved' : 'Persona added';
  const change = useTask((values: FormValues) => save(persona, values), { done, onSuccess: onClose });
  const lines = Object.entries(persona?.details ?? {}).map(([name, value]) => `${name}: ${value}`);
  return (
    <Dialog title={persona ? `Edit ${persona.name}` : 'Add a persona'} onClose={onClose}>
      <Form submit={persona ? 'Save' : 'Add'} onSubmit={change.mutate} change={change} onCancel={onClose}>
        <TextField label="Name" name="name" required placeholder="Hurried shopper" defaultValue={persona?.name} />
        <TextArea label="Goal" name="goal" required hint="What it comes to do." defaultValue={persona?.goal} />
        <TextArea
          label="Profile"
          name="profile"
          optional
          hint="Who it is, and how it behaves."
          defaultValue={persona?.profile}
        />
        <TextArea
          label="Details"
          name="details"
          optional
          rows={Math.max(3, lines.length)}
          placeholder="company: Example Ltd"
          hint={`One “name: value” a line. The model reads them, so use none that are real.${persona ? '' : ' A name, phone number and postal address are made up if you give none.'}`}
          defaultValue={lines.join('\n')}
        />
        <Checkbox
          label="Persistent"
          name="persistent"
          hint="Keeps its account, address and session between runs."
          defaultChecked={persona?.persistent}
        />
      </Form>
    </Dialog>
  );
}

async function save(persona: Persona | undefined, values: FormValues): Promise<Persona> {
  const removed = Object.keys(persona?.details ?? {}).map((name) => [name, '']);
  const lines = values
    .text('details')
    .split('\n')
    .filter((line) => line.trim());
  const body = {
    name: values.text('name'),
    goal: values.text('goal'),
    profile: values.text('profile'),
    details: Object.fromEntries([...removed, ...lines.map(detailOf)]),
    persistent: values.checked('persistent'),
  };
  return persona
    ? call('PATCH /api/v1/personas/{id}', { id: persona.id, body })
    : call('POST /api/v1/personas', { body });
}

function detailOf(line: string): [name: string, value: string] {
  const colon = line.indexOf(':');
  if (colon < 1) throw new Error(`Write the detail “${line.trim()}” as name: value.`);
  return [line.slice(0, colon).trim(), line.slice(colon + 1)];
}
