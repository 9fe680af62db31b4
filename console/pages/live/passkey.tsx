import { Fingerprint } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LiveState } from '../../../src/contract/api/requests.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';

export function AddPasskey({ state: { id, login, passkey } }: { state: LiveState }): ReactNode {
  const add = useChange('POST /api/v1/live-views/{id}/passkey', { toastError: true });
  if (login === 'other' || passkey !== 'off') return null;
  return (
    <Button icon={Fingerprint} busy={add.isPending} onClick={() => add.mutate({ id })}>
      Add a passkey
    </Button>
  );
}

/** How adding a passkey stands, and what the member does next. */
export function PasskeyNotice({ state: { id, site, passkey } }: { state: LiveState }): ReactNode {
  const stop = useChange('DELETE /api/v1/live-views/{id}/passkey');
  const keep = useChange('POST /api/v1/live-views/{id}/passkey/keep');
  if (passkey === 'off') return null;
  if (passkey === 'stored') {
    return (
      <Notice tone="success" title="The site took the passkey, and it is stored">
        Keyporter signs in with it from now on. Save the session to finish.
      </Notice>
    );
  }
  const actions = (
    <div className="row">
      {passkey !== 'awaited' && (
        <Button small busy={keep.isPending} onClick={() => keep.mutate({ id })}>
          The site lists it: store it
        </Button>
      )}
      <Button small busy={stop.isPending} onClick={() => stop.mutate({ id })}>
        {passkey === 'awaited' ? 'Cancel' : 'Discard it'}
      </Button>
    </div>
  );
  return (
    <>
      {passkey === 'awaited' ? (
        <Notice tone="info" title="Now add a passkey in the page" action={actions}>
          Sign in, open the account's security settings, and add a passkey or a security key there. Keyporter makes it,
          and keeps it encrypted. <Replaces siteId={site.id} />
        </Notice>
      ) : (
        <Notice
          tone={passkey === 'made' ? 'info' : 'warning'}
          title={
            passkey === 'made'
              ? 'Waiting for the site to take the passkey'
              : 'The site seems to have refused the passkey'
          }
          action={actions}
        >
          It is not stored, and is lost when this view closes. Finish whatever the page asks, and see whether the site
          lists it.
        </Notice>
      )}
      <ErrorNote error={keep.error ?? stop.error} />
    </>
  );
}

function Replaces({ siteId }: { siteId: string }): ReactNode {
  const { data } = useRead('GET /api/v1/sites/{id}', { id: siteId });
  return data?.passkey && 'It replaces the one that is stored.';
}
