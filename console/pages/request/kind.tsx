import type { ReactNode } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import type { WriteKind } from '../../../src/contract/api/requests.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { MarkAsRead, mayBeMarked, TakeBack } from './kind-actions.tsx';
import { WriteFacts } from './write-facts.tsx';

/** Where the link in a read grant's refusal leads. */
export default function KindPage(): ReactNode {
  const { id = '' } = useParams();
  return (
    <>
      <PageHeader title="Kind of write" back={{ href: '/activity', label: 'Activity' }} />
      <Loaded query={useRead('GET /api/v1/write-kinds/{id}', { id })}>{(kind) => <Kind kind={kind} />}</Loaded>
    </>
  );
}

function Kind({ kind }: { kind: WriteKind }): ReactNode {
  const { site, standing, example } = kind;
  const [, navigate] = useLocation();
  return (
    <Card title={standing === 'stopped' ? `Stopped on ${site.name}` : `Let through on ${site.name}`}>
      <Standing kind={kind} />
      <WriteFacts
        write={example}
        facts={{
          Site: <Link href={`/sites/${site.id}`}>{site.name}</Link>,
          Kind: <span className="mono write-text">{kind.kind}</span>,
          'Taken for a write as': example.reason,
        }}
      />
      <div className="form-actions write-answers">
        {mayBeMarked(kind) && <MarkAsRead kind={kind} />}
        {standing !== 'stopped' && <TakeBack kind={kind} onDone={() => navigate(`/sites/${site.id}`)} />}
      </div>
    </Card>
  );
}

function Standing({ kind: { standing, agent, example } }: { kind: WriteKind }): ReactNode {
  if (standing === 'allowed') return <Notice>{agent?.name} sends this kind unasked, with any values.</Notice>;
  if (standing === 'read') {
    return (
      <Notice tone="success" title="Marked as a read">
        Every grant on the site lets this kind through. The agent can do its step again.
      </Notice>
    );
  }
  if (example.isOfAccount)
    return <Notice tone="warning">This changes the account itself, so it is never a read.</Notice>;
  return (
    <Notice title="Does this only show things, as a search does?">
      Then mark it as a read. Every agent on the site may then send this kind, with any values, without asking you.
    </Notice>
  );
}
