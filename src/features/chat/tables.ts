import type { Channel, WebsiteMode } from '../../contract/api/conversations.ts';
import type { KeyporterError } from '../../contract/errors.ts';
import type { Flag, RowKey, SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

export interface ConversationRow extends RowKey {
  agentId: string;
  /** The principal; null for an anonymous visitor. */
  memberId: string | null;
  channel: Channel;
  /** A hash of what the channel finds it by, with the agent and the principal. */
  key: string;
  runId: string | null;
  /** That of its last entry. */
  position: number;
  /** The position of the message whose turn is under way. */
  turn: number | null;
  /** The position of the message whose turn a person has stopped. */
  stopped: number | null;
  /** The request whose answer it goes on after. */
  waitsFor: string | null;
  createdAt: string;
  activeAt: string;
}

export interface EntryRow extends SealedRow {
  conversationId: string;
  position: number;
  /** A message that has no reply yet. */
  open: Flag;
  /** Set on a message: a hash of what tells it from others. */
  key: string | null;
  replyTo: number | null;
  createdAt: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    conversations: ConversationRow;
    conversationEntries: EntryRow;
    /** What the model remembers. `id` is the conversation's. */
    conversationMemories: SealedRow;
    /** The turn under way, for any node to stream. `id` is the conversation's. */
    conversationDrafts: SealedRow;
    /** Sites that an agent may open in one member's conversations, though its definition does not list them. */
    conversationSites: { agentId: string; siteId: string; memberId: string };
    /** Where the owner has turned websites from conversations on. `id` is a workspace's or an agent's. */
    websiteSwitches: { id: string; workspaceId: string };
    /** `id` is the agent's. Without a row it is off. */
    websiteModes: { id: string; workspaceId: string; mode: WebsiteMode };
  }
}

declare module '../../core/events.ts' {
  interface Events {
    /** Just before its reply is written. The failure is worded for members, and masked. */
    'turn-ended': [conversation: ConversationRow, failure: KeyporterError | undefined];
  }
}

export type ChatStore = FeatureCore<'conversationEntries' | 'conversationMemories' | 'conversationDrafts'>;
