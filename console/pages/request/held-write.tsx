import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { howItEnded } from '../../../src/client/write-words.ts';
import type { AccessRequest, Answer } from '../../../src/contract/api/requests.ts';
import { call } from '../../api/call.ts';
import { useChange } from '../../api/hooks.ts';
import { readBlob, useBlobUrl } from '../../api/streams.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { WriteFacts } from './write-facts.tsx';

interface Props {
  request: AccessRequest;
  write: NonNullable<AccessRequest['write']>;
}

/** What a write would send and the buttons that answer it, and afterwards what came of it. */
export function HeldWrite({ request, write }: Props): ReactNode {
  const { id, agent, site, status, expiresAt } = request;
  const ending = howItEnded(status, write);
  return (
    <>
      {ending && (
        <Notice tone={ending.tone} title={ending.title}>
          {ending.detail}
        </Notice>
      )}
      {write.isOfAccount && !ending && (
        <Notice tone="warning" title="This changes the account itself">
          It could lock you out, or let someone else in. Allow it only if you asked for it.
        </Notice>
      )}
      <WriteFacts
        write={write}
        facts={{
          Agent: agent?.name,
          Site: site && <Link href={`/sites/${site.id}`}>{site.name}</Link>,
          Expires: !ending && <RelativeTime time={expiresAt} />,
        }}
      />
      {!ending && <Answers request={request} write={write} />}
      {write.hasPicture && <Picture id={id} isOpen={!ending} />}
    </>
  );
}

function Answers({ request: { id, agent }, write: { kind, isOfAccount } }: Props): ReactNode {
  const change = useChange('POST /api/v1/requests/{id}/answer');
  const button = (label: string, body: Answer, variant?: 'primary'): ReactNode => (
    <Button variant={variant} disabled={change.isPending} onClick={() => change.mutate({ id, body })}>
      {label}
    </Button>
  );
  return (
    <>
      <ErrorNote error={change.error} />
      <div className="form-actions write-answers">
        {button('Decline', { answer: 'decline' })}
        {!isOfAccount && button('Always allow this kind', { answer: 'allow', always: true })}
        {button('Allow once', { answer: 'allow' }, 'primary')}
      </div>
      {!isOfAccount && (
        <p className="hint">
          "Always" lets {agent?.name} send <code className="write-text">{kind}</code> unasked, with any values, until
          you take that back on the site's page.
        </p>
      )}
    </>
  );
}

function Picture({ id, isOpen }: { id: string; isOpen: boolean }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['write picture', id],
    queryFn: async () => readBlob(await call('GET /api/v1/requests/{id}/picture', { id })),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const url = useBlobUrl(data);
  return (
    <details className="write-picture" open={isOpen}>
      <summary>The page, with secrets masked</summary>
      <ErrorNote error={error} />
      {url && <img src={url} alt="The page on which the write was made" />}
    </details>
  );
}
