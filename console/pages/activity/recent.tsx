import type { ReactNode } from 'react';
import { useRead } from '../../api/hooks.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { AuditTable } from './table.tsx';

/** The latest audit rows of one site or agent. */
export function RecentActivity({ of, id }: { of: 'site' | 'agent'; id: string }): ReactNode {
  const query = useRead('GET /api/v1/audit', { query: { [of]: id, limit: 5 } });
  return (
    <Card title="Recent activity" flush actions={<ButtonLink href={`/activity?${of}=${id}`}>See all</ButtonLink>}>
      <Loaded query={query}>
        {(rows) => <AuditTable rows={rows} without={of === 'site' ? 'Site' : 'Agent'} empty="Nothing yet." />}
      </Loaded>
    </Card>
  );
}
