import { type ReactNode, useState } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { SearchBox, Select } from '../../ui/field.tsx';
import { NameList } from '../../ui/name-list.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Subject } from '../../ui/subject.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { counted, matching } from '../../ui/words.ts';
import {
  connectVerb,
  describeLogin,
  ENGINE_NAMES,
  needsConnecting,
  STATUS_NAMES,
  StatusBadge,
  Visibility,
} from './status.tsx';

const COLUMNS: Column<Site>[] = [
  {
    header: 'Site',
    cell: (site) => <Subject href={`/sites/${site.id}`} name={site.name} detail={new URL(site.url).host} />,
  },
  { header: 'Status', cell: (site) => <StatusBadge site={site} /> },
  { header: 'Login', cell: describeLogin },
  { header: 'Agents', cell: (site) => <NameList things={site.agents} /> },
  { header: 'Engine', cell: (site) => ENGINE_NAMES[site.engine] },
  { header: 'Visibility', cell: (site) => <Visibility site={site} /> },
  { header: 'Last use', cell: (site) => <RelativeTime time={site.usedAt} /> },
];

/** Sites that wait for a person come first. */
export function SiteTable({ sites, onConnect }: { sites: Site[]; onConnect(site: Site): void }): ReactNode {
  const [search, setSearch] = useState('');
  const [status, setStatus] = useState('');
  const expired = sites.filter(waitsForPerson);
  const sorted = [...expired, ...sites.filter((site) => !waitsForPerson(site))];
  const rows = matching(sorted, search, textsOf).filter((site) => !status || site.status === status);
  const connectButton = (site: Site): ReactNode =>
    site.editable &&
    needsConnecting(site) && (
      <Button
        small
        variant={site.status === 'expired' ? 'primary' : 'secondary'}
        aria-label={`${connectVerb(site)} ${site.name}`}
        onClick={() => onConnect(site)}
      >
        {connectVerb(site)}
      </Button>
    );
  return (
    <>
      {expired.length > 0 && (
        <Notice
          tone="warning"
          title={
            expired.length > 1
              ? `${counted(expired.length, 'site')} need a sign-in`
              : `${expired[0]?.name} needs a sign-in`
          }
        >
          Agents are refused until it is reconnected. Its grants stay as they are.
        </Notice>
      )}
      <Card flush>
        <div className="toolbar">
          <SearchBox label="Search sites" value={search} onChange={setSearch} />
          <Select
            aria-label="Status"
            options={{ '': 'Any status', ...STATUS_NAMES }}
            value={status}
            onChange={({ target }) => setStatus(target.value)}
          />
          <span className="hint" role="status">
            {counted(rows.length, 'site')}
          </span>
        </div>
        <Table
          label="Sites"
          columns={[...COLUMNS, { header: 'Actions', actions: true, cell: connectButton }]}
          rows={rows}
          rowKey={(site) => site.id}
          empty="No site matches."
        />
      </Card>
    </>
  );
}

function waitsForPerson(site: Site): boolean {
  return site.status === 'expired' && needsConnecting(site);
}

function textsOf(site: Site): (string | null)[] {
  return [site.name, site.url, site.username, ...site.domains, ...site.agents.map(({ name }) => name)];
}
