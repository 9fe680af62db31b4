import { MonitorPlay } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { whatCameOf } from '../../../src/client/confirmation-words.ts';
import type { AccessRequest } from '../../../src/contract/api/requests.ts';
import { useChange } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Facts } from '../../ui/card.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Reopen } from './reopen.tsx';

const LiveSignIn = lazy(async () => ({ default: (await import('../live/sign-in.tsx')).LiveSignIn }));

const TONES = { allowed: 'neutral', confirmed: 'success', failed: 'warning', unused: 'neutral' } as const;

interface Props {
  request: AccessRequest;
  confirmation: NonNullable<AccessRequest['confirmation']>;
}

/** A site that asks for the password again: who wants which page, the answers, and what came of a yes. */
export function Confirmation({ request, confirmation }: Props): ReactNode {
  const { agent, site, status, expiresAt } = request;
  const { page, step, otherAgents, outcome } = confirmation;
  const came = whatCameOf(confirmation);
  return (
    <>
      <Facts
        facts={{
          Agent: agent?.name,
          'Your site': site?.name,
          Page: <span className="mono write-text">{page}</span>,
          Step: step && <span className="write-text">{step}</span>,
          Expires: status === 'open' && <RelativeTime time={expiresAt} />,
        }}
      />
      {status === 'open' && otherAgents.length > 0 && (
        <Notice tone="warning" title="Other agents share this session">
          Until the site asks again, whatever else it unlocks is open to{' '}
          {otherAgents.map(({ name }) => name).join(', ')} too, within their grants.
        </Notice>
      )}
      {status === 'open' && <Answers request={request} confirmation={confirmation} />}
      {came && outcome && (
        <Notice tone={TONES[outcome]} title={came.title}>
          {came.detail}
        </Notice>
      )}
      {status === 'declined' && (
        <Notice tone="neutral" title="Declined" action={<Reopen request={request} />}>
          The agent is told no, and cannot ask again on this site for an hour.
        </Notice>
      )}
      {status === 'expired' && (
        <Notice tone="neutral" title="Expired">
          The agent can ask again.
        </Notice>
      )}
    </>
  );
}

function Answers({ request: { id, site }, confirmation: { byHand } }: Props): ReactNode {
  const change = useChange('POST /api/v1/requests/{id}/answer');
  const [isLive, setLive] = useState(false);
  return (
    <div className="stack">
      {isLive && site && (
        <Suspense fallback={<Loading />}>
          <p>Answer the site's form here, and then save the session.</p>
          <LiveSignIn siteId={site.id} onSaved={() => setLive(false)} />
        </Suspense>
      )}
      <ErrorNote error={change.error} />
      <div className="form-actions">
        <Button onClick={() => change.mutate({ id, body: { answer: 'decline' } })}>Decline</Button>
        {!isLive && (
          <Button variant={byHand ? 'primary' : 'secondary'} icon={MonitorPlay} onClick={() => setLive(true)}>
            Do it by hand
          </Button>
        )}
        {!isLive && !byHand && (
          <Button
            variant="primary"
            busy={change.isPending}
            onClick={() => change.mutate({ id, body: { answer: 'allow' } })}
          >
            Allow once
          </Button>
        )}
      </div>
    </div>
  );
}
