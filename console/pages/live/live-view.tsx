import './live.css';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { LiveState } from '../../../src/contract/api/requests.ts';
import { callOnLeaving } from '../../api/call.ts';
import { useTask } from '../../api/hooks.ts';
import { refresh } from '../../api/queries.ts';
import { adviceOn, troubleOf } from '../../ui/advice.ts';
import { Button } from '../../ui/button.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { toast } from '../../ui/toast.tsx';
import { follow, InputQueue } from './connection.ts';
import { Keyboard } from './keyboard.tsx';
import { Notices, PageDialog } from './notices.tsx';
import { draw, Screen } from './screen.tsx';
import { Toolbar } from './toolbar.tsx';

export interface OpenLive {
  state: LiveState;
  /** Does what closes the view, once all input has gone. */
  ending<T>(work: () => Promise<T>): Promise<T>;
}

interface Props {
  /** Keep it the same from render to render. */
  open(): Promise<LiveState>;
  /** Leave the page open when this goes. */
  keep?: boolean | undefined;
  /** What is lost if the view closes. */
  lost: string;
  /** What goes below the page. */
  children(live: OpenLive): ReactNode;
}

/** The gateway's own browser, for a person to work in. */
export function LiveView({ open: start, keep, ...rest }: Props): ReactNode {
  const isShown = useRef(true);
  const opening = useTask((begin: Props['open']) => begin(), {
    onSuccess: ({ id }) => isShown.current || keep || endView(id),
  });
  const { mutate: open, data: first } = opening;
  useEffect(() => {
    isShown.current = true;
    open(start);
    return () => {
      isShown.current = false;
    };
  }, [open, start]);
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
    <Button small onClick={() => open(start)}>
      Open it again
    </Button>
  );
  if (opening.error) return <ErrorNote error={opening.error} action={again} />;
  return first ? (
    <OpenView key={first.id} first={first} again={again} {...rest} />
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
  again,
  lost,
  children,
}: { first: LiveState; again: ReactNode } & Pick<Props, 'lost' | 'children'>): ReactNode {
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
  const [isEnding, setEnding] = useState(false);
  async function ending<T>(work: () => Promise<T>): Promise<T> {
    setEnding(true);
    await input.flush();
    return work().catch((error: unknown) => {
      setEnding(false);
      throw error;
    });
  }
  if (end instanceof Error) return <ErrorNote error={end} action={again} />;
  if (end && !isEnding) {
    return (
      <Notice title="The live view has closed" action={again}>
        Its time was up, or the site was changed. {lost}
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
      {children({ state, ending })}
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
