import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { useChange, useRead } from '../../api/hooks.ts';
import { useSessionToken } from '../../api/session.ts';
import { Card } from '../../ui/card.tsx';
import { Form } from '../../ui/form.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { ByLink } from './by-link.tsx';
import { enter, nextPath } from './enter.ts';
import { CurrentPasswordField, EmailField } from './fields.tsx';
import { useLinkSecret } from './link.ts';

export default function SignIn(): ReactNode {
  const secret = useLinkSecret();
  const token = useSessionToken();
  if (secret) return <ByLink key={secret} secret={secret} />;
  return token ? <Redirect to={nextPath()} replace /> : <ByPassword />;
}

function ByPassword(): ReactNode {
  const signIn = useChange('POST /api/v1/sign-in', { onSuccess: enter });
  return (
    <>
      <PageHeader title="Sign in" />
      <Card>
        <Form
          submit="Sign in"
          change={signIn}
          onSubmit={(values) =>
            signIn.mutate({ body: { email: values.text('email'), password: values.exact('password') } })
          }
        >
          <EmailField />
          <CurrentPasswordField label="Password" name="password" />
        </Form>
      </Card>
      <WithoutPassword />
    </>
  );
}

/** Anyone can read this, so the command is not given with its whole path. */
function WithoutPassword(): ReactNode {
  const { installed = true } = useRead('GET /api/v1/command').data ?? {};
  return (
    <p className="muted">
      No password, or forgotten it? Ask an admin for a link. If you run this gateway, it prints one whenever it starts,
      and so does <code>{installed ? 'keyporter' : 'node dist/keyporter.js'} member link</code>
      {!installed && " in Keyporter's folder"}, with its <code>KEYPORTER_HOME</code> if you set one.
    </p>
  );
}
