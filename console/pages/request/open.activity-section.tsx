import './request.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { AccessRequest } from '../../../src/contract/api/requests.ts';
import { useRead } from '../../api/hooks.ts';
import type { ActivitySection } from '../../shell/slots.ts';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { titleOf } from './words.ts';

const COLUMNS: Column<AccessRequest>[] = [
  {
    header: 'Request',
    cell: (request) => (
      <>
        <Link href={`/requests/${request.id}`}>{titleOf(request)}</Link>
        {request.write && <p className="hint write-text">{request.write.step ?? request.write.kind}</p>}
        {request.confirmation && <p className="hint write-text">{request.confirmation.page}</p>}
      </>
    ),
  },
  { header: 'Agent', cell: ({ agent }) => agent?.name },
  { header: 'Asked', cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
  { header: 'Expires', cell: ({ expiresAt }) => <RelativeTime time={expiresAt} /> },
];

export default { order: 5, component: OpenRequests } satisfies ActivitySection;

function OpenRequests(): ReactNode {
  return (
    <Card title="Open requests" flush>
      <Loaded query={useRead('GET /api/v1/requests', {}, { every: 5000 })}>
        {(requests) => (
          <Table
            label="Open requests"
            columns={COLUMNS}
            rows={requests}
            rowKey={({ id }) => id}
            empty="No agent is waiting for you."
          />
        )}
      </Loaded>
    </Card>
  );
}
