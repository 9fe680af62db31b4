import { reasonInWords } from '../activity/reasons.ts';
import './request.css';
import { type ReactNode, useState } from 'react';
import type { AccessRequest } from '../../../src/contract/api/requests.ts';
import type { ImportReport } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Card, Facts } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { AnswerForm } from './answer.tsx';
import { Confirmation } from './confirmation.tsx';
import { HeldWrite } from './held-write.tsx';
import { PushEnded, PushWaiting } from './push.tsx';
import { Reopen } from './reopen.tsx';
import { meaningOf, titleOf } from './words.ts';

const RELOAD_MS = 2000;

/**
 * One request with its buttons, its login or code form, or its live view. It loads itself, and fits into any page.
 *
 * @example <RequestCard id={requestId} />
 */
export function RequestCard({ id }: { id: string }): ReactNode {
  const { status = 'open', write, confirmation } = useRead('GET /api/v1/requests/{id}', { id }).data ?? {};
  const isOver = status !== 'open';
  const mayChange =
    !isOver || write?.outcome === 'held' || write?.outcome === 'sending' || confirmation?.outcome === 'allowed';
  const query = useRead('GET /api/v1/requests/{id}', { id }, { every: mayChange && RELOAD_MS });
  const [saved, setSaved] = useState<ImportReport>();
  return (
    <Loaded query={query}>
      {(request) => (
        <Card title={titleOf(request)} description={isOver ? undefined : meaningOf(request)}>
          {request.write ? (
            <HeldWrite request={request} write={request.write} />
          ) : request.confirmation ? (
            <Confirmation request={request} confirmation={request.confirmation} />
          ) : (
            <>
              {request.kind === 'push' && !isOver && <PushWaiting request={request} />}
              <About request={request} />
              {isOver ? (
                <Outcome request={request} saved={saved} />
              ) : (
                <AnswerForm request={request} onSaved={setSaved} />
              )}
            </>
          )}
        </Card>
      )}
    </Loaded>
  );
}

function About({
  request: { agent, site, domains, host, reason, status, expiresAt },
}: {
  request: AccessRequest;
}): ReactNode {
  return (
    <>
      <Facts
        facts={{
          Agent: agent?.name,
          'Your site': site && site.name !== host && site.name,
          'Covers, with subdomains': <span className="mono">{domains.join(', ')}</span>,
          'Request expires': status === 'open' && <RelativeTime time={expiresAt} />,
        }}
      />
      {/(^|\.)xn--/.test(host) && (
        <Notice tone="warning" title="This name has letters of another alphabet">
          It is shown as punycode (xn--), because such letters can imitate a name that you know.
        </Notice>
      )}
      {reason && (
        <figure className="request-reason">
          <figcaption className="hint">
            The agent's own words. Nobody has checked them, and a page may have put it up to this.
          </figcaption>
          <blockquote dir="auto">{reason}</blockquote>
        </figure>
      )}
    </>
  );
}

function Outcome({ request, saved }: { request: AccessRequest; saved: ImportReport | undefined }): ReactNode {
  const { kind, status, site, grant, stillRefused } = request;
  if (kind === 'push' && status !== 'done') return <PushEnded request={request} />;
  const open = site && (
    <ButtonLink small href={`/sites/${site.id}`}>
      Open the site's page
    </ButtonLink>
  );
  if (status === 'declined')
    return (
      <Notice
        tone="neutral"
        title="Declined"
        action={
          <>
            <Reopen request={request} />
            {open}
          </>
        }
      >
        The agent is told no.
      </Notice>
    );
  if (status === 'expired')
    return (
      <Notice tone="neutral" title="Expired" action={open}>
        The agent can ask again.
      </Notice>
    );
  if (stillRefused) {
    return (
      <Notice tone="warning" title="Answered, but the agent is still refused" action={open}>
        {reasonInWords(stillRefused.code)}.
      </Notice>
    );
  }
  if (saved?.verified === false) {
    return (
      <Notice tone="warning" title="Saved, but not verified" action={open}>
        No known page looks different when signed in. The agent will try the session.
      </Notice>
    );
  }
  return (
    <Notice tone="success" title="Done" action={open}>
      {saved && 'The site accepted the session. '}The agent can go on
      {grant?.paths.length ? `, but only within ${grant.paths.join(', ')}.` : '.'}
      {grant?.expiresAt && (
        <>
          {' '}
          Its grant ends <RelativeTime time={grant.expiresAt} />.
        </>
      )}
    </Notice>
  );
}
