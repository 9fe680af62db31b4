import './activity.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { AuditEntry } from '../../../src/contract/api/audit.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import { useRead } from '../../api/hooks.ts';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { StoppedKinds } from '../request/stopped-kinds.tsx';
import { actionInWords } from './actions.ts';
import { Outcome } from './outcome.tsx';

const COLUMNS: Column<AuditEntry>[] = [
  {
    header: 'What',
    cell: ({ action, detail, reason, site }) => (
      <>
        <span title={action}>{actionInWords(action)}</span>
        {detail && (
          <p className="hint audit-detail" title={detail}>
            {detail}
          </p>
        )}
        {action === 'write.stopped' && reason === 'read_only_grant' && site && detail && (
          <StoppedKinds siteId={site.id} detail={detail} />
        )}
      </>
    ),
  },
  { header: 'Outcome', cell: (entry) => <Outcome entry={entry} /> },
  { header: 'Site', cell: ({ site }) => linkTo('sites', site) },
  { header: 'Agent', cell: ({ agent }) => linkTo('agents', agent) },
  { header: 'Member', cell: ({ memberId }) => memberId && <MemberName id={memberId} /> },
  { header: 'When', cell: ({ at }) => <RelativeTime time={at} /> },
];

/** `without` names a column that would say the same in every row. */
export function AuditTable({
  rows,
  without,
  empty,
}: {
  rows: AuditEntry[];
  without?: string;
  empty: string;
}): ReactNode {
  const columns = COLUMNS.filter(({ header }) => header !== without);
  return <Table label="Audit log" columns={columns} rows={rows} rowKey={({ id }) => id} empty={empty} />;
}

function linkTo(list: string, thing: Named | null): ReactNode {
  return thing && <Link href={`/${list}/${thing.id}`}>{thing.name}</Link>;
}

function MemberName({ id }: { id: string }): ReactNode {
  const { data: members } = useRead('GET /api/v1/members');
  return (
    members && (members.find((member) => member.id === id)?.name ?? <span className="muted">A former member</span>)
  );
}
