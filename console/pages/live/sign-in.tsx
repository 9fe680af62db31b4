import { KeyRound, Save } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/notice.tsx';
import { LiveView, type OpenLive } from './live-view.tsx';
import { AddPasskey, PasskeyNotice } from './passkey.tsx';

interface Props {
  siteId: string;
  onSaved(report: ImportReport): void;
  /** Leave the page open when this goes, for a sign-in that waits in it. */
  keep?: boolean;
}

/** The gateway's own browser on a site's sign-in, or on the page that is held for the member. */
export function LiveSignIn({ siteId, onSaved, keep }: Props): ReactNode {
  const open = useCallback(() => call('POST /api/v1/sites/{id}/live-view', { id: siteId }), [siteId]);
  return (
    <LiveView open={open} keep={keep} lost="Its session was not kept.">
      {(live) => <Finish live={live} onSaved={onSaved} />}
    </LiveView>
  );
}

function Finish({ live: { state, ending }, onSaved }: { live: OpenLive; onSaved: Props['onSaved'] }): ReactNode {
  const { id } = state;
  const finish = useTask(
    (withLogin: boolean) =>
      ending(async () => {
        if (withLogin) await call('POST /api/v1/live-views/{id}/stored-login', { id });
        return call('POST /api/v1/live-views/{id}/save', { id });
      }),
    { onSuccess: onSaved },
  );
  return (
    <>
      <PasskeyNotice state={state} />
      <ErrorNote error={finish.error} />
      <div className="row">
        <p className="hint grow live-hint">
          {state.recording
            ? 'Only you see this page. Keyporter keeps your steps for later sign-ins, and no secret that you type.'
            : 'Only you see this page. What you type goes to the site, and is not logged or stored.'}
        </p>
        <AddPasskey state={state} />
        {state.login === 'own' && (
          <Button icon={KeyRound} busy={finish.isPending} onClick={() => finish.mutate(true)}>
            Continue with the stored login
          </Button>
        )}
        <Button variant="primary" icon={Save} busy={finish.isPending} onClick={() => finish.mutate(false)}>
          Save signed-in session
        </Button>
      </div>
    </>
  );
}
