import type { ReactNode } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import type { Channel } from '../../../src/contract/api/channels.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Form } from '../../ui/form.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice, Sentence } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { ReplaceCredentials, SettingFields, settingsOf } from './dialogs.tsx';
import { KIND_NAMES, SET_UP } from './kinds.ts';
import { ChannelManifest } from './slack.tsx';
import { RELOAD_MS, StateNotice, StatusBadge } from './state.tsx';
import { Warnings } from './warnings.tsx';

export default function ChannelPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  return (
    <Loaded query={useRead('GET /api/v1/channels/{id}', { id }, { every: RELOAD_MS })}>
      {(channel) => <Shown channel={channel} />}
    </Loaded>
  );
}

function Shown({ channel }: { channel: Channel }): ReactNode {
  const { id, name, kind, agent, install } = channel;
  const save = useChange('PATCH /api/v1/channels/{id}', { done: 'Channel saved' });
  return (
    <>
      <PageHeader
        title={name}
        back={{ href: '/channels', label: 'Channels' }}
        description={
          <>
            {KIND_NAMES[kind]}, answered by <Link href={`/agents/${agent.id}`}>{agent.name}</Link>{' '}
            <StatusBadge channel={channel} />
          </>
        }
        actions={<Actions channel={channel} />}
      />
      <StateNotice channel={channel} />
      <Warnings warnings={channel.warnings} />
      <Card title="Set up">
        <div className="stack">
          <p>
            <Sentence text={SET_UP[kind]} />
          </p>
          <CopyBlock label={kind === 'widget' ? 'Script tag' : 'Webhook URL'} text={install} />
          {kind !== 'widget' && !install.startsWith('https:') && (
            <Notice tone="warning">
              {KIND_NAMES[kind]} sends only to a public HTTPS address. Whoever runs the gateway must give it one, as its
              public URL.
            </Notice>
          )}
          {kind === 'slack' && <ChannelManifest id={id} />}
        </div>
      </Card>
      <Card title="Settings">
        <Form submit="Save" change={save} onSubmit={(values) => save.mutate({ id, body: settingsOf(kind, values) })}>
          <SettingFields kind={kind} channel={channel} />
        </Form>
      </Card>
    </>
  );
}

function Actions({ channel }: { channel: Channel }): ReactNode {
  const { id, name, kind, enabled } = channel;
  const [, navigate] = useLocation();
  const change = useChange('PATCH /api/v1/channels/{id}', { toastError: true });
  const remove = (): void =>
    confirm({
      title: `Delete ${name}?`,
      body: 'It stops answering at once. Its credentials and linked identities are deleted too.',
      action: 'Delete',
      danger: true,
      ...destroying('DELETE /api/v1/channels/{id}', { id }, () => navigate('/channels')),
    });
  return (
    <>
      <Button busy={change.isPending} onClick={() => change.mutate({ id, body: { enabled: !enabled } })}>
        {enabled ? 'Switch off' : 'Switch on'}
      </Button>
      {kind !== 'widget' && (
        <DialogButton dialog={(close) => <ReplaceCredentials channel={channel} onClose={close} />}>
          Replace credentials
        </DialogButton>
      )}
      <Button onClick={remove}>Delete</Button>
    </>
  );
}
