import './live.css';
import { KeyRound, Save } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { LiveState } from '../../../src/contract/api/requests.ts';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import { call, callOnLeaving } from '../../api/call.ts';
import { useChange, useTask } from '../../api/hooks.ts';
import { refresh } from '../../api/queries.ts';
import { adviceOn, troubleOf } from '../../ui/advice.ts';
import { Button } from '../../ui/button.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { toast } from '../../ui/toast.tsx';
import { follow, InputQueue } from './connection.ts';
import { Keyboard } from './keyboard.tsx';
import { Notices, PageDialog } from './notices.tsx';
import { AddPasskey, PasskeyNotice } from './passkey.tsx';
import { draw, Screen } from './screen.tsx';
import { Toolbar } from './toolbar.tsx';

interface Props {
  siteId: string;
  onSaved(report: ImportReport): void;
  /** Leave the page open when this goes, for a sign-in that waits in it. */
  keep?: boolean;
}

/** The gateway's own browser on a site's sign-in, or on the page that is held for the member. */
export function LiveView({ siteId, onSaved, keep }: Props): ReactNode {
  const isShown = useRef(true);
  const opening = useChange('POST /api/v1/sites/{id}/live-view', {
    onSuccess: ({ id }) => isShown.current || keep || endView(id),
  });
  const { mutate: open, data: first } = opening;
  useEffect(() => {
    isShown.current = true;
    open({ id: siteId });
    return () => {
      isShown.current = false;
    };
  }, [open, siteId]);
  useEffect(() => {
    if (!first || keep) return;
    const end = (): void => endView(first.id);
    addEventListener('pagehide', end);
    return () => {
      removeEventListener('pagehide', end);
      end();
    };
  }, [first, keep]);
  const again = (
    <Button small onClick={() => open({ id: siteId })}>
      Open it again
    </Button>
  );
  if (opening.error) return <ErrorNote error={opening.error} action={again} />;
  return first ? (
    <OpenView key={first.id} first={first} onSaved={onSaved} again={again} />
  ) : (
    <Loading label="Opening the browser" />
  );
}

/** A view that is left open keeps the gateway from signing in to the account. */
function endView(id: string): void {
  void callOnLeaving('DELETE /api/v1/live-views/{id}', { id }).then(refresh);
}

function OpenView({
  first,
  onSaved,
  again,
}: {
  first: LiveState;
  onSaved: Props['onSaved'];
  again: ReactNode;
}): ReactNode {
  const { id } = first;
  const [state, setState] = useState(first);
  const [end, setEnd] = useState<Error | 'closed'>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const keyboard = useRef<HTMLTextAreaElement>(null);
  const keyboardButton = useRef<HTMLButtonElement>(null);
  const input = useMemo(() => new InputQueue(id, reportLost), [id]);
  useEffect(() => {
    const leaving = new AbortController();
    follow(id, { onState: setState, onFrame: (frame) => draw(canvas.current, frame) }, leaving.signal).then(
      () => leaving.signal.aborted || setEnd('closed'),
      setEnd,
    );
    return () => leaving.abort();
  }, [id]);
  const finish = useTask(
    async (withLogin: boolean) => {
      await input.flush();
      if (withLogin) await call('POST /api/v1/live-views/{id}/stored-login', { id });
      return call('POST /api/v1/live-views/{id}/save', { id });
    },
    { onSuccess: onSaved },
  );
  if (end instanceof Error) return <ErrorNote error={end} action={again} />;
  if (end && !finish.isPending && !finish.isSuccess) {
    return (
      <Notice title="The live view has closed" action={again}>
        Its time was up, or the site was changed. Its session was not kept.
      </Notice>
    );
  }
  const type = (): void => keyboard.current?.focus({ preventScroll: true });
  return (
    <div ref={bringIntoView} className="stack live-frame">
      <div className="live wide">
        <Toolbar state={state} send={input.send} keyboardButton={keyboardButton} onKeyboard={type} />
        <div className="live-page">
          <Screen ref={canvas} send={input.send} onPress={type} />
          <Keyboard ref={keyboard} send={input.send} onLeave={() => keyboardButton.current?.focus()} />
          <PageDialog state={state} send={input.send} />
          {state.busy && (
            <div className="live-cover">
              <Loading label="Keyporter is working in the page" />
            </div>
          )}
        </div>
      </div>
      <Notices state={state} />
      <PasskeyNotice state={state} />
      <ErrorNote error={finish.error} />
      <div className="row">
        <p className="hint grow live-hint">
          Only you see this page. What you type goes to the site, and is not logged or stored.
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
    </div>
  );
}

/** Below a request's text, the page and its buttons would start out of sight. */
function bringIntoView(frame: HTMLElement | null): void {
  if (!frame?.closest('dialog')) frame?.scrollIntoView({ block: 'nearest' });
}

/** A view that has closed says so itself. */
function reportLost(error: Error & { code?: string }): void {
  if (error.code !== 'not_found')
    toast(`Some input did not reach the page. ${adviceOn(troubleOf(error)).text}`, 'danger');
}
