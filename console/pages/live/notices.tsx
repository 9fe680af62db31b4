import type { ReactNode } from 'react';
import type { LiveInput, LiveState } from '../../../src/contract/api/requests.ts';
import { useChange } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { ErrorNote, Notice, Sentence } from '../../ui/notice.tsx';

/** What the gateway has to say about the page: origins that it blocked, and pages that did not load. */
export function Notices({ state: { id, blocked, notice, login } }: { state: LiveState }): ReactNode {
  const approve = useChange('POST /api/v1/live-views/{id}/origins', { done: 'Approved. Try that step again.' });
  return (
    <>
      {blocked.map((origin) => (
        <Notice
          key={origin}
          tone="warning"
          title={`Blocked: ${origin}`}
          action={
            <Button
              small
              busy={approve.isPending}
              aria-label={`Approve ${origin}`}
              onClick={() => approve.mutate({ id, body: { origin } })}
            >
              Approve
            </Button>
          }
        >
          It is outside this site. Approve it only if signing in belongs there
          {login !== 'none' ? ', since the stored password may then be typed on it.' : '. Agents will not browse it.'}
        </Notice>
      ))}
      {notice && (
        <Notice tone="warning">
          <Sentence text={notice} />
        </Notice>
      )}
      <ErrorNote error={approve.error} />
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
