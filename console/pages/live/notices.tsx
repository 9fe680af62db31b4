import type { ReactNode } from 'react';
import type { LiveInput, LiveState } from '../../../src/contract/api/requests.ts';
import { PROVIDER_TITLES } from '../../../src/contract/providers.ts';
import { useChange } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { ErrorNote, Notice, Sentence } from '../../ui/notice.tsx';

/** What the gateway has to say about the page: origins that it blocked, and pages that did not load. */
export function Notices({ state }: { state: LiveState }): ReactNode {
  const { blocked, notice } = state;
  return (
    <>
      {blocked.map((origin) => (
        <Blocked key={origin} state={state} origin={origin} />
      ))}
      {notice && (
        <Notice tone="warning">
          <Sentence text={notice} />
        </Notice>
      )}
    </>
  );
}

function Blocked({ state: { id, providers, login }, origin }: { state: LiveState; origin: string }): ReactNode {
  const approve = useChange('POST /api/v1/live-views/{id}/origins', { done: 'Approved. Try that step again.' });
  const mark = useChange('POST /api/v1/live-views/{id}/provider', { done: 'Marked. Try that step again.' });
  const provider = providers[origin];
  const title = provider && PROVIDER_TITLES[provider];
  const mayMark = provider && login === 'own';
  const actions = (
    <div className="row">
      {mayMark && (
        <Button small variant="primary" busy={mark.isPending} onClick={() => mark.mutate({ id, body: { provider } })}>
          Mark as a {title} login
        </Button>
      )}
      <Button
        small
        busy={approve.isPending}
        aria-label={`Approve ${origin}`}
        onClick={() => approve.mutate({ id, body: { origin } })}
      >
        Approve
      </Button>
    </div>
  );
  const effect =
    login === 'none' || provider
      ? '. Agents will not browse it.'
      : ', since the stored password may then be typed on it.';
  return (
    <>
      <Notice tone="warning" title={`Blocked: ${origin}`} action={actions}>
        {mayMark
          ? `This is ${title}'s sign-in. It gets the stored password only if the login is marked as that account's. Approving it only lets you sign in by hand.`
          : `It is outside this site. Approve it only if signing in belongs there${effect}`}
      </Notice>
      <ErrorNote error={approve.error ?? mark.error} />
    </>
  );
}

/** An alert, a confirm or a prompt of the page, marked as the page's words. */
export function PageDialog({
  state: { dialog, origin },
  send,
}: {
  state: LiveState;
  send(event: LiveInput): void;
}): ReactNode {
  if (!dialog) return null;
  return (
    <div className="live-cover">
      <div className="card card-body" role="alertdialog" aria-label={`${origin} says`}>
        <Form
          submit="OK"
          onSubmit={(values) => send({ type: 'dialog', accept: true, text: values.exact('text') })}
          onCancel={dialog.type === 'alert' ? undefined : () => send({ type: 'dialog', accept: false })}
        >
          <strong>{origin} says</strong>
          <p>{dialog.message}</p>
          {dialog.type === 'prompt' && <TextField label="Your answer" name="text" defaultValue={dialog.defaultText} />}
        </Form>
      </div>
    </div>
  );
}
