import type { ReactNode } from 'react';
import type { Reply } from '../../../src/client/client.ts';
import type { ChannelLink } from '../../../src/contract/api/channels.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { KIND_NAMES } from './kinds.ts';

const COLUMNS: Column<ChannelLink>[] = [
  { header: 'Channel', cell: ({ channel }) => <strong>{channel.name}</strong> },
  { header: 'Kind', cell: ({ channel }) => KIND_NAMES[channel.kind] },
  { header: 'Identity', cell: ({ identity }) => identity?.sender ?? <span className="muted">Not linked</span> },
  {
    header: 'Actions',
    actions: true,
    cell: (link) => (link.identity ? <Unlink {...link} /> : <StartLink {...link} />),
  },
];

/** A card of the account page. */
export function Identities(): ReactNode {
  const { data: links = [] } = useRead('GET /api/v1/channel-links');
  if (links.length === 0) return null;
  return (
    <Card
      title="Linked identities"
      description="In a linked private chat, an agent acts for you. Anywhere else you are an anonymous visitor."
      flush
    >
      <Table label="Linked identities" columns={COLUMNS} rows={links} rowKey={({ channel }) => channel.id} empty="" />
    </Card>
  );
}

function Unlink({ channel: { id } }: ChannelLink): ReactNode {
  const unlink = useChange('DELETE /api/v1/channels/{id}/link', { done: 'Unlinked', toastError: true });
  return (
    <Button small busy={unlink.isPending} onClick={() => unlink.mutate({ id })}>
      Unlink
    </Button>
  );
}

function StartLink({ channel }: ChannelLink): ReactNode {
  const start = useChange('POST /api/v1/channels/{id}/link', { toastError: true });
  return (
    <>
      <Button small busy={start.isPending} onClick={() => start.mutate({ id: channel.id })}>
        Link
      </Button>
      {start.data && <FinishLink channel={channel} started={start.data} onClose={start.reset} />}
    </>
  );
}

interface Props {
  channel: ChannelLink['channel'];
  started: Reply<'POST /api/v1/channels/{id}/link'>;
  onClose(): void;
}

function FinishLink({ channel: { id, name, kind }, started, onClose }: Props): ReactNode {
  const finish = useChange('PUT /api/v1/channels/{id}/link', { done: 'Linked', onSuccess: onClose });
  return (
    <Dialog title={`Link your identity on ${name}`} onClose={onClose}>
      <Form
        submit="Finish linking"
        change={finish}
        onCancel={onClose}
        onSubmit={(values) => finish.mutate({ id, body: { code: values.text('code') } })}
      >
        <Notice tone="warning">{started.warning}</Notice>
        <p>Within 10 minutes, send this to the agent in a private chat on {KIND_NAMES[kind]}.</p>
        <CopyBlock label="Message" text={started.message} />
        <TextField label="The code that it answers" name="code" required hint="Only one that you got there yourself." />
      </Form>
    </Dialog>
  );
}
