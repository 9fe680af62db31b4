import { MonitorPlay } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import type { AccessRequest, Answer } from '../../../src/contract/api/requests.ts';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button, ButtonLink } from '../../ui/button.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { Loaded, Loading } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { LoginFields, loginOf } from '../sites/login-fields.tsx';

const LiveView = lazy(async () => ({ default: (await import('../live/live-view.tsx')).LiveView }));

const ALLOWS = { read: 'Allow reading', ask: 'Allow, and ask me each time', act: 'Allow acting' };

interface Props {
  request: AccessRequest;
  onSaved(report: ImportReport): void;
}

/** The controls that answer an open request. */
export function AnswerForm({ request, onSaved }: Props): ReactNode {
  const { id, kind, site, held, access } = request;
  const change = useChange('POST /api/v1/requests/{id}/answer');
  const answer = (body: Answer): void => change.mutate({ id, body });
  const [byHand, setByHand] = useState(false);
  const decline = <Button onClick={() => answer({ answer: 'decline' })}>Decline</Button>;
  if (!site || kind === 'site' || kind === 'act') {
    return (
      <>
        <ErrorNote error={change.error} />
        <div className="form-actions">
          {decline}
          {access === 'ask' && (
            <Button onClick={() => answer({ answer: 'allow', access: 'act' })}>Allow acting unasked</Button>
          )}
          <Button variant="primary" busy={change.isPending} onClick={() => answer({ answer: 'allow' })}>
            {ALLOWS[access ?? 'read']}
          </Button>
        </div>
      </>
    );
  }
  const form = kind === 'login' || (kind === 'code' && (held || change.isPending)) ? kind : undefined;
  return (
    <div className="stack">
      {byHand ? (
        <Suspense fallback={<Loading />}>
          <LiveView siteId={site.id} onSaved={onSaved} keep />
        </Suspense>
      ) : (
        <>
          {form === 'login' && (
            <Form
              submit="Save the login"
              change={change}
              onSubmit={(values) => answer({ answer: 'login', login: loginOf(values) })}
            >
              <SiteLoginFields siteId={site.id} />
            </Form>
          )}
          {form === 'code' && (
            <Form
              submit="Send the code"
              change={change}
              onSubmit={(values) => answer({ answer: 'code', code: values.text('code') })}
            >
              <TextField label="One-time code" name="code" autoComplete="one-time-code" required />
            </Form>
          )}
          {!form && <ErrorNote error={change.error} />}
          {kind === 'code' && !form && (
            <Notice>The page that asked for the code is gone, so the sign-in starts afresh.</Notice>
          )}
        </>
      )}
      <div className="row">
        {!byHand && (
          <Button variant={form ? 'secondary' : 'primary'} icon={MonitorPlay} onClick={() => setByHand(true)}>
            {form ? 'Use the live view instead' : held ? 'Take over the waiting page' : 'Open the live view'}
          </Button>
        )}
        {decline}
        <ButtonLink variant="quiet" href={`/sites/${site.id}`}>
          Other ways to connect
        </ButtonLink>
      </div>
    </div>
  );
}

function SiteLoginFields({ siteId }: { siteId: string }): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/sites/{id}', { id: siteId })}>{(site) => <LoginFields site={site} />}</Loaded>
  );
}
