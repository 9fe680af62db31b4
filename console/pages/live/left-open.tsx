import { lazy, type ReactNode, Suspense, useState } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useChange } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';

const ConnectLive = lazy(() => import('./connect.tsx'));

/** The member's live view of a site, wherever it was opened, with the way back into it and the way to end it. */
export function LeftOpen({ site }: { site: Site }): ReactNode {
  const end = useChange('DELETE /api/v1/live-views/{id}', { done: 'The live view has ended', toastError: true });
  const [isBack, setIsBack] = useState(false);
  const { liveViewId: id, name } = site;
  if (isBack) {
    return (
      <Dialog title={`Sign in to ${name}`} size="full" onClose={() => setIsBack(false)}>
        <Suspense fallback={<Loading />}>
          <ConnectLive site={site} onDone={() => setIsBack(false)} />
        </Suspense>
      </Dialog>
    );
  }
  if (!id) return null;
  const actions = (
    <>
      <Button small onClick={() => setIsBack(true)}>
        Return to it
      </Button>
      <Button small busy={end.isPending} onClick={() => end.mutate({ id })}>
        End it
      </Button>
    </>
  );
  return (
    <Notice tone="warning" title={`A live view of ${name} is open`} action={actions}>
      Until it ends, Keyporter starts no other sign-in to that account.
    </Notice>
  );
}
