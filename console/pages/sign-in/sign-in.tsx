import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { useChange } from '../../api/hooks.ts';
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
      <p className="muted">
        No password, or forgotten it? If you run this gateway, <code>keyporter member link</code> prints a link that
        signs you in. Otherwise ask an admin for one.
      </p>
    </>
  );
}
