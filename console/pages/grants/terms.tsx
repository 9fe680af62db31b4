import type { ReactNode } from 'react';
import type { Grant, GrantInput } from '../../../src/contract/api/agents.ts';
import { Checkbox, TextArea, TextField } from '../../ui/field.tsx';
import type { FormValues } from '../../ui/form.tsx';

export const ACCESS_NAMES = { read: 'Read', act: 'Read and act' };

const ACCESS_HINTS = {
  read: 'Open pages and follow links. No typing, no submitting.',
  act: 'Also type, press buttons and send forms, as the signed-in user.',
};

export function TermFields({ grant }: { grant?: Grant }): ReactNode {
  return (
    <>
      <fieldset className="stack tight">
        <legend>Access</legend>
        {(['read', 'act'] as const).map((access) => (
          <Checkbox
            key={access}
            type="radio"
            name="access"
            value={access}
            label={ACCESS_NAMES[access]}
            hint={ACCESS_HINTS[access]}
            defaultChecked={access === (grant?.access ?? 'read')}
          />
        ))}
      </fieldset>
      <TextArea
        label="Paths"
        name="paths"
        rows={2}
        optional
        defaultValue={grant?.paths.join('\n')}
        hint="One on each line, such as /orders. Without any, the whole site is granted."
      />
      <TextField
        label="Expires"
        name="expiresAt"
        type="datetime-local"
        optional
        defaultValue={grant?.expiresAt ? localTime(grant.expiresAt) : ''}
      />
    </>
  );
}

export function termsOf(values: FormValues): GrantInput {
  const expiresAt = values.text('expiresAt');
  return {
    access: values.text('access') as Grant['access'],
    // A path may hold commas and spaces, and splitting there would grant more than was meant.
    paths: values
      .text('paths')
      .split(/\s*\n\s*/)
      .filter(Boolean),
    expiresAt: expiresAt ? new Date(expiresAt).toISOString() : null,
  };
}

/** The form that a `datetime-local` field takes. */
function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
