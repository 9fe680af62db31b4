import type { ReactNode } from 'react';
import type { Channel, ChannelCause } from '../../../src/contract/api/channels.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { ButtonLink } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Notice, Sentence } from '../../ui/notice.tsx';
import { ReplaceCredentials } from './dialogs.tsx';

/** A channel's state changes with every message, whoever sends it. */
export const RELOAD_MS = 5000;

const STATUSES: Record<Channel['status'], [string, Tone]> = {
  on: ['On', 'success'],
  waiting: ['No message yet', 'info'],
  limited: ['At its limit', 'warning'],
  failing: ['Failing', 'danger'],
  off: ['Off', 'neutral'],
};

const TITLES: Record<ChannelCause, string> = {
  handshake: 'The webhook could not be verified',
  signature: 'Messages are being refused',
  origin: 'The widget is not shown',
  limit: 'The message limit is reached',
  agent: 'The agent could not answer',
  delivery: 'A message did not get through',
};

export function StatusBadge({ channel: { status } }: { channel: Channel }): ReactNode {
  const [label, tone] = STATUSES[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function StateNotice({ channel }: { channel: Channel }): ReactNode {
  const { status, cause, problem } = channel;
  if (status === 'off') return <Notice tone="neutral">It is switched off, and takes no messages.</Notice>;
  if (status === 'waiting') return <Notice>Follow the set-up below, then write to it to see that it works.</Notice>;
  if (!cause || !problem) return null;
  return (
    <Notice tone={STATUSES[status][1]} title={TITLES[cause]} action={nextStep(channel)}>
      <Sentence text={problem} />
    </Notice>
  );
}

function nextStep(channel: Channel): ReactNode {
  const { cause, agent } = channel;
  if (cause === 'agent') {
    return (
      <>
        <ButtonLink small href={`/agents/${agent.id}`}>
          Open the agent
        </ButtonLink>
        <ButtonLink small href="/models">
          Open Models
        </ButtonLink>
        <ButtonLink small href={`/chat?agent=${agent.id}`}>
          Try it in Chat
        </ButtonLink>
      </>
    );
  }
  if (cause !== 'signature' && cause !== 'handshake') return undefined;
  return (
    <DialogButton small dialog={(close) => <ReplaceCredentials channel={channel} onClose={close} />}>
      Enter the credentials again
    </DialogButton>
  );
}
