import { Network, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PrivateHost } from '../../../src/contract/api/network.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import type { Section } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';

export default { order: 15, component: PrivateHosts } satisfies Section;

const COLUMNS: Column<PrivateHost>[] = [
  { header: 'Host', cell: ({ host }) => <strong className="mono">{host}</strong> },
  {
    header: 'Opened',
    cell: ({ openedAt }) => (openedAt ? <RelativeTime time={openedAt} /> : 'At start, by --allow-private'),
  },
  {
    header: 'Actions',
    actions: true,
    cell: ({ host, openedAt }) =>
      openedAt && (
        <Button small aria-label={`Close ${host}`} onClick={() => askToClose(host)}>
          Close
        </Button>
      ),
  },
];

function askToClose(host: string): void {
  confirm({
    title: `Close ${host}?`,
    body: 'Its sites, models and webhooks stop working, unless another entry covers them. Logins and sessions are kept.',
    action: 'Close host',
    danger: true,
    done: `${host} is closed`,
    ...destroying('DELETE /api/v1/private-hosts/{host}', { host }),
  });
}

function PrivateHosts(): ReactNode {
  return (
    <Card
      title="Private hosts"
      description="Sites, models and webhooks may be on these hosts of your own network, for every workspace. Link-local and metadata addresses and Keyporter's own ports never open."
      actions={
        <DialogButton icon={Plus} dialog={(close) => <OpenDialog onClose={close} />}>
          Open a host
        </DialogButton>
      }
      flush
    >
      <Loaded query={useRead('GET /api/v1/private-hosts')}>
        {(rows) =>
          rows.length === 0 ? (
            <EmptyState icon={Network} title="No private host is open">
              Only public addresses can be reached.
            </EmptyState>
          ) : (
            <Table
              label="Private hosts"
              columns={COLUMNS}
              rows={rows}
              rowKey={(row) => `${row.host} ${row.openedAt}`}
            />
          )
        }
      </Loaded>
    </Card>
  );
}

function OpenDialog({ onClose }: { onClose(): void }): ReactNode {
  const open = useChange('POST /api/v1/private-hosts', { done: 'The host is open', onSuccess: onClose });
  return (
    <Dialog title="Open a private host" size="small" onClose={onClose}>
      <Form
        submit="Open"
        change={open}
        onCancel={onClose}
        onSubmit={(values) => open.mutate({ body: { host: values.text('host') } })}
      >
        <TextField
          label="Host"
          name="host"
          hint="Such as wiki.corp:8080. Without a port all its ports open. A range such as 10.0.0.0/24 opens every host in it."
          maxLength={300}
          required
        />
      </Form>
    </Dialog>
  );
}
