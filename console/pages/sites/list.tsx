import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';

const COLUMNS: Column<Site>[] = [
  { header: 'Site', cell: (site) => site.name },
  { header: 'Last use', cell: (site) => <RelativeTime time={site.usedAt} /> },
];

export default function SiteList(): ReactNode {
  const sites = useRead('GET /api/v1/sites');
  return (
    <>
      <PageHeader title="Website access" description="The sites that your agents may use." />
      <Card flush>
        <Loaded query={sites}>
          {(rows) => (
            <Table label="Sites" columns={COLUMNS} rows={rows} rowKey={(site) => site.id} empty="No sites yet." />
          )}
        </Loaded>
      </Card>
    </>
  );
}
