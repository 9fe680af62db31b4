import { type ReactNode, useEffect } from 'react';
import { useChange } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { enter } from './enter.ts';
import { EmailField, NewPasswordField } from './fields.tsx';
import { type OpenedLink, useOpenedLink } from './link.ts';
import { LinkStatus } from './link-status.tsx';

export function ByLink({ secret }: { secret: string }): ReactNode {
  const { link, error } = useOpenedLink(secret);
  if (!link) return <LinkStatus error={error} />;
  return link.offer.kind === 'reset' ? <Reset {...link} /> : <Arrive {...link} />;
}

/** Someone else's link must not swap the account unnoticed, or logins would be stored in theirs. */
function Arrive({ secret, offer, current }: OpenedLink): ReactNode {
  const use = useChange('POST /api/v1/links/use', { onSuccess: enter });
  const { mutate } = use;
  const swaps = current !== undefined && current.id !== offer.memberId;
  useEffect(() => {
    if (!swaps) mutate({ body: { secret } });
  }, [swaps, mutate, secret]);
  if (!swaps) return <LinkStatus error={use.error} />;
  return (
    <>
      <PageHeader title="Change account?" />
      <Card>
        <Form submit={`Continue as ${offer.name}`} change={use} onSubmit={() => mutate({ body: { secret } })}>
          <Notice tone="warning">
            You are signed in as {current.name}. This link is for {offer.email ?? offer.name} in {offer.workspace}. Go
            on only if you made it yourself.
          </Notice>
        </Form>
      </Card>
    </>
  );
}

function Reset({ secret, offer }: OpenedLink): ReactNode {
  const reset = useChange('POST /api/v1/links/use', { done: 'Password changed', onSuccess: enter });
  return (
    <>
      <PageHeader title="Choose a new password" description={`This signs ${offer.name} out of every other browser.`} />
      <Card>
        <Form
          submit="Save and sign in"
          change={reset}
          onSubmit={(values) =>
            reset.mutate({ body: { secret, email: values.text('email'), password: values.exact('password') } })
          }
        >
          <EmailField defaultValue={offer.email ?? ''} readOnly={offer.email !== null} />
          <NewPasswordField />
        </Form>
      </Card>
    </>
  );
}
