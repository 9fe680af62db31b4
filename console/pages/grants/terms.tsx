import type { ReactNode } from 'react';
import type { Grant, GrantInput } from '../../../src/contract/api/agents.ts';
import { Checkbox, TextArea, TextField } from '../../ui/field.tsx';
import type { FormValues } from '../../ui/form.tsx';

export const ACCESS_NAMES = { read: 'Read', ask: 'Ask first', act: 'Read and act' };

const ACCESS_HINTS = {
  read: 'Open pages, search, filter and press what only shows things. Whatever would change something is stopped.',
  ask: 'Also make changes. Each waits until you have seen what it would send, and allowed it.',
  act: 'Make changes unasked, as the signed-in user. Only those to the account itself, such as its password, wait for you.',
};

export function TermFields({ grant }: { grant?: Grant }): ReactNode {
  return (
    <>
      <fieldset className="stack tight">
        <legend>Access</legend>
        {(['read', 'ask', 'act'] as const).map((access) => (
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
      <Checkbox
        name="showCredentials"
        label="Show credentials"
        hint="Lets the agent see the API keys, private keys and recovery codes that pages show. The login and the session stay masked."
        defaultChecked={grant?.showCredentials}
      />
      <TextArea
        label="Paths"
        name="paths"
        rows={2}
        optional
        defaultValue={grant?.paths.join('\n')}
        hint="Such as /orders, /invoices. Without any, the whole site is granted."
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

export function termsOf(values: FormValues, before?: Grant): GrantInput {
  const expiresAt = values.text('expiresAt');
  return {
    access: values.text('access') as Grant['access'],
    showCredentials: values.checked('showCredentials'),
    paths: values
      .text('paths')
      .split(/\s*\n\s*/)
      .filter(Boolean),
    // An end that was left alone is not sent: it may have passed, and the field has no seconds.
    ...(expiresAt !== (before?.expiresAt && localTime(before.expiresAt)) && {
      expiresAt: expiresAt ? new Date(expiresAt).toISOString() : null,
    }),
  };
}

/** The form that a `datetime-local` field takes. */
function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
