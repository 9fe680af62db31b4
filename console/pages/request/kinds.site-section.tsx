import './request.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { WriteKind } from '../../../src/contract/api/requests.ts';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { Card } from '../../ui/card.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { TakeBack } from './kind-actions.tsx';

export default { order: 25, component: SiteKinds } satisfies SiteSection;

const COLUMNS: Column<WriteKind>[] = [
  {
    header: 'Kind',
    cell: ({ id, kind }) => (
      <Link className="mono write-text" href={`/write-kinds/${id}`}>
        {kind}
      </Link>
    ),
  },
  { header: 'Let through', cell: ({ agent }) => (agent ? `Always allowed for ${agent.name}` : 'As a read, for all') },
  { header: 'Since', cell: ({ changedAt }) => <RelativeTime time={changedAt} /> },
  { header: 'Actions', actions: true, cell: (kind) => <TakeBack kind={kind} small /> },
];

/** Kinds that were only stopped are left to Activity, so that they never look like work to be done. */
function SiteKinds({ site }: { site: Site }): ReactNode {
  const { data = [] } = useRead('GET /api/v1/write-kinds', { query: { site: site.id } });
  const kinds = data.filter(({ standing }) => standing !== 'stopped');
  if (kinds.length === 0) return null;
  return (
    <Card title="Kinds of write" description="These reach the site without a person's yes." flush>
      <Table label="Kinds of write" columns={COLUMNS} rows={kinds} rowKey={({ id }) => id} empty="None." step={20} />
    </Card>
  );
}
