import type { Generated } from 'kysely';
import type { ChannelCause, ChannelKind } from '../../contract/api/channels.ts';
import type { Flag, SealedRow } from '../../core/store/tables.ts';
import type { Conversations } from '../chat/conversations.ts';
import type { FeatureCore } from '../feature.ts';

/** Sealed: the service's credentials and the address that they go to. */
export interface ChannelRow extends SealedRow {
  agentId: string;
  kind: ChannelKind;
  name: string;
  nameKey: string;
  enabled: Flag;
  messageLimit: number;
  origins: string;
  greeting: string;
  /** A message has come in under its present credentials or origins. */
  heard: Flag;
  createdAt: string;
}

/** A step that failed the last time that a message took it. */
export interface ChannelFaultRow {
  channelId: string;
  cause: Exclude<ChannelCause, 'limit'>;
  detail: string;
}

/** Every message that a service has delivered, kept for longer than it retries. Ids give the order of arrival. */
export interface ChannelReceiptRow {
  id: Generated<number>;
  channelId: string;
  /** A hash of the service's id for the message. */
  event: string;
  createdAt: string;
}

/** A message that has been acknowledged and not yet answered. */
export interface ChannelMessageRow extends SealedRow {
  channelId: string;
  /** A hash. One thread's messages are answered in turn. */
  thread: string;
  position: number;
  /** It came over a rate limit, so it gets a notice and does not reach the agent. */
  excess: Flag;
  /** How many parts of the reply have been posted. */
  posted: number;
}

/** A member's identity on a channel: who they are there, and the private chat in which they proved it. */
export interface ChannelIdentityRow {
  id: string;
  channelId: string;
  memberId: string;
  sender: string;
  place: string;
  createdAt: string;
}

/** A link under way. The other side fills in `sender`, `place` and `answerHash`. */
export interface ChannelLinkCodeRow {
  channelId: string;
  memberId: string;
  codeHash: string;
  sender: string | null;
  place: string | null;
  answerHash: string | null;
  expiresAt: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    channels: ChannelRow;
    channelFaults: ChannelFaultRow;
    channelReceipts: ChannelReceiptRow;
    channelMessages: ChannelMessageRow;
    channelIdentities: ChannelIdentityRow;
    channelLinkCodes: ChannelLinkCodeRow;
    /** The token by which a browser holds its conversation in a widget. */
    widgetVisitors: { tokenHash: string; channelId: string; conversationId: string };
  }
}

export interface ChannelParts extends FeatureCore<'channels' | 'channelMessages'> {
  conversations: Conversations;
  fetch: typeof globalThis.fetch;
}
