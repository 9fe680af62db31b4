import { type ReactNode, useState } from 'react';
import type { Account } from '../../../src/contract/api/account.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { Identities } from '../channels/identities.tsx';
import { CurrentPasswordField, EmailField, NewPasswordField } from '../sign-in/fields.tsx';
import { Tokens } from './tokens.tsx';

export default function AccountPage(): ReactNode {
  return (
    <>
      <PageHeader title="Account" description="How you sign in, and everything that can act for you." />
      <Loaded query={useRead('GET /api/v1/account')}>
        {(account) => (
          <>
            <Password account={account} />
            <Profile name={account.name} />
          </>
        )}
      </Loaded>
      <Tokens />
      <Identities />
    </>
  );
}

function Profile({ name }: { name: string }): ReactNode {
  const rename = useChange('PATCH /api/v1/account', { done: 'Name saved' });
  return (
    <Card title="Profile">
      <Form
        submit="Save name"
        change={rename}
        onSubmit={(values) => rename.mutate({ body: { name: values.text('name') } })}
      >
        <TextField label="Your name" name="name" autoComplete="name" defaultValue={name} maxLength={100} required />
      </Form>
    </Card>
  );
}

function Password({ account: { email, hasPassword } }: { account: Account }): ReactNode {
  const [saves, setSaves] = useState(0);
  const change = useChange('PATCH /api/v1/account', { done: 'Sign-in saved', onSuccess: () => setSaves(saves + 1) });
  function submit(values: FormValues): void {
    const password = values.exact('password') || undefined;
    change.mutate({
      body: { email: values.text('email'), password, currentPassword: values.exact('currentPassword') },
    });
  }
  const description = hasPassword
    ? 'A change signs you out of your other browsers.'
    : 'Set an e-mail address and a password to sign in without a link. The address is only a name: no mail is sent.';
  return (
    <Card title="Signing in" description={description}>
      {/* A new key after each save empties the password fields. */}
      <Form key={`${saves} ${email}`} submit="Save sign-in" change={change} onSubmit={submit}>
        <div className="columns">
          <EmailField defaultValue={email ?? ''} />
          {hasPassword && <CurrentPasswordField label="Current password" name="currentPassword" />}
          <NewPasswordField optional={hasPassword} />
        </div>
      </Form>
    </Card>
  );
}
