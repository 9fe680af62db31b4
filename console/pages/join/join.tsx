import type { ReactNode } from 'react';
import { useChange } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { enter } from '../sign-in/enter.ts';
import { EmailField, NewPasswordField } from '../sign-in/fields.tsx';
import { type OpenedLink, useLinkSecret, useOpenedLink } from '../sign-in/link.ts';
import { LinkStatus } from '../sign-in/link-status.tsx';

export default function Join(): ReactNode {
  const { link, error } = useOpenedLink(useLinkSecret());
  if (!link) return <LinkStatus error={error} />;
  const { offer, current, secret } = link;
  return (
    <>
      <PageHeader
        title={`Join ${offer.workspace}`}
        description={`You are invited as ${offer.role === 'admin' ? 'an admin' : 'a member'}. The sites that you add stay private until you share them.`}
      />
      {current && <AsCurrent name={current.name} secret={secret} />}
      <WithPassword {...link} />
    </>
  );
}

function AsCurrent({ name, secret }: { name: string; secret: string }): ReactNode {
  const join = useChange('POST /api/v1/account/join', { onSuccess: enter });
  return (
    <Card title={`You are signed in as ${name}`}>
      <Form submit="Join with this account" change={join} onSubmit={() => join.mutate({ body: { secret } })} />
    </Card>
  );
}

function WithPassword({ secret, offer, current }: OpenedLink): ReactNode {
  const join = useChange('POST /api/v1/links/use', { onSuccess: enter });
  function submit(values: FormValues): void {
    const person = { name: values.text('name'), email: values.text('email'), password: values.exact('password') };
    join.mutate({ body: { secret, ...person } });
  }
  return (
    <Card title={current && 'Or use another account'}>
      <Form submit="Join" change={join} onSubmit={submit}>
        <TextField label="Your name" name="name" autoComplete="name" defaultValue={offer.name ?? ''} required />
        <EmailField />
        <NewPasswordField
          label="Password"
          hint="At least 10 characters. If you have an account here already, give its password."
        />
      </Form>
    </Card>
  );
}
