import { MonitorPlay } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { RENEWAL, renews, whatAllowingDoes } from '../../../src/client/allow-words.ts';
import type { AccessRequest, Answer } from '../../../src/contract/api/requests.ts';
import type { ImportReport, Site } from '../../../src/contract/api/sites.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button, ButtonLink } from '../../ui/button.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { Loaded, Loading } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { useEnterLogin } from '../sites/enter-login.ts';
import { LoginForm } from '../sites/login-form.tsx';
import { Problem } from '../sites/problem.tsx';
import { lackingFields } from '../sites/status.tsx';

const LiveSignIn = lazy(async () => ({ default: (await import('../live/sign-in.tsx')).LiveSignIn }));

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
    const allowing = whatAllowingDoes(request);
    return (
      <>
        {allowing && <Notice>{allowing}</Notice>}
        <ErrorNote error={change.error} />
        <div className="form-actions">
          {decline}
          {renews(request) && (
            <Button onClick={() => answer({ answer: 'allow', expiresAt: null })}>Allow with no end</Button>
          )}
          {access === 'ask' && (
            <Button onClick={() => answer({ answer: 'allow', access: 'act' })}>Allow acting unasked</Button>
          )}
          <Button variant="primary" busy={change.isPending} onClick={() => answer({ answer: 'allow' })}>
            {ALLOWS[access ?? 'read']}
            {renews(request) && ` for ${RENEWAL}`}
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
          <LiveSignIn siteId={site.id} onSaved={onSaved} keep />
        </Suspense>
      ) : (
        <>
          {form === 'login' && <LoginAnswer requestId={id} siteId={site.id} />}
          {form === 'code' && (
            <Form
              submit="Send the code"
              change={change}
              onSubmit={(values) => answer({ answer: 'code', code: values.text('code') })}
            >
              <TextField label="One-time code" name="code" autoComplete="one-time-code" required />
            </Form>
          )}
          {form !== 'code' && <ErrorNote error={change.error} />}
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

function LoginAnswer({ requestId, siteId }: { requestId: string; siteId: string }): ReactNode {
  const query = useRead('GET /api/v1/sites/{id}', { id: siteId });
  return <Loaded query={query}>{(site) => <SiteLogin requestId={requestId} site={site} />}</Loaded>;
}

function SiteLogin({ requestId, site }: { requestId: string; site: Site }): ReactNode {
  const entering = useEnterLogin(site, { requestId });
  const isExplained = entering.isIdle || ['wrong_password', 'field_needed'].includes(site.problem?.code ?? '');
  return (
    <>
      {lackingFields(site) && <p>The site asks for more than the stored login has. The labels are its own words.</p>}
      <LoginForm site={site} entering={entering} submit="Save the login" />
      {!isExplained && <Problem site={site} hasForm />}
    </>
  );
}
