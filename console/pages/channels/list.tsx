import { Plus, Radio } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Channel } from '../../../src/contract/api/channels.ts';
import { useRead } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { Subject } from '../../ui/subject.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { counted } from '../../ui/words.ts';
import { AddChannel } from './dialogs.tsx';
import { KIND_NAMES } from './kinds.ts';
import { RELOAD_MS, StatusBadge } from './state.tsx';

const COLUMNS: Column<Channel>[] = [
  { header: 'Channel', cell: ({ id, name }) => <Subject href={`/channels/${id}`} name={name} icon={Radio} /> },
  { header: 'Kind', cell: ({ kind }) => KIND_NAMES[kind] },
  { header: 'Agent', cell: ({ agent }) => agent.name },
  {
    header: 'Open to visitors',
    cell: ({ warnings }) =>
      warnings.length > 0 ? (
        <Badge tone="warning">{counted(warnings.length, 'connection')}</Badge>
      ) : (
        <span className="muted">No login or server</span>
      ),
  },
  { header: 'Status', cell: (channel) => <StatusBadge channel={channel} /> },
];

export default function Channels(): ReactNode {
  const add = (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <AddChannel onClose={close} />}>
      Add channel
    </DialogButton>
  );
  return (
    <>
      <PageHeader
        title="Channels"
        description="Let people talk to a built-in agent on your website, in Slack or on WhatsApp."
        actions={add}
      />
      <Card flush>
        <Loaded query={useRead('GET /api/v1/channels', {}, { every: RELOAD_MS })}>
          {(rows) => (
            <Table label="Channels" columns={COLUMNS} rows={rows} rowKey={({ id }) => id} empty="No channel yet." />
          )}
        </Loaded>
      </Card>
    </>
  );
}
