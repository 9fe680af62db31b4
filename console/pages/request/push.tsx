import type { ReactNode } from 'react';
import type { AccessRequest } from '../../../src/contract/api/requests.ts';
import { useChange } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Notice, Refusal } from '../../ui/notice.tsx';

/** The number to match, while the site waits for the phone. */
export function PushWaiting({ request: { number, held } }: { request: AccessRequest }): ReactNode {
  if (!held) return <Notice tone="warning">The page that waited is gone, so an approval would not reach it.</Notice>;
  if (!number) return null;
  return (
    <figure className="push-number">
      <figcaption className="hint">Match this number from the site's page</figcaption>
      <strong>{number}</strong>
    </figure>
  );
}

/** A notification that let nobody in. Only a person has another sent. */
export function PushEnded({ request: { status, site } }: { request: AccessRequest }): ReactNode {
  const check = useChange('POST /api/v1/sites/{id}/check');
  const again = site && !check.isSuccess && (
    <Button small busy={check.isPending} onClick={() => check.mutate({ id: site.id })}>
      Sign in again
    </Button>
  );
  return (
    <>
      <Notice tone="neutral" title={status === 'declined' ? 'Denied' : 'Not approved in time'} action={again}>
        {check.data ? <Refusal {...check.data} /> : 'No other notification is sent until you ask for one.'}
      </Notice>
      <ErrorNote error={check.error} />
    </>
  );
}
