import {
  type ChatReply,
  type ConversationEvent,
  type Draft,
  LONGEST_MESSAGE,
} from '../../contract/api/conversations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { AgentRow, RowKey } from '../../core/store/tables.ts';
import { findDefinition } from '../runner/definitions.ts';
import { findModel } from '../runner/endpoints.ts';
import { addEntry, openPositions, readEntries, readReply, readWhole } from './entries.ts';
import type { ChatParts } from './parts.ts';
import { type ConversationStart, openConversation, readConversation, updateConversation } from './records.ts';
import { withoutSecrets } from './secrets/remove.ts';
import type { ConversationRow } from './tables.ts';
import { Turns } from './turns.ts';

/** Proxies drop a connection that is silent for much longer. */
const QUIET_MS = 15_000;
const ENTRIES_AT_ONCE = 100;

export interface Message {
  text: string;
  /** The channel's own id for it, so that one that is delivered again counts once. */
  key?: string | undefined;
  /** Someone else's words, which name no site. */
  forwarded?: boolean | undefined;
  timeZone?: string | undefined;
}

/** What every channel talks to agents through, from any node. The channel checks who is speaking. */
export class Conversations {
  readonly #parts: ChatParts;
  readonly #turns: Turns;

  constructor(parts: ChatParts) {
    this.#parts = parts;
    this.#turns = new Turns(parts);
  }

  /** Finds a conversation, or starts it. Another principal with the same key gets another conversation. */
  async open(start: ConversationStart & { agent: AgentRow }): Promise<ConversationRow> {
    const { db } = this.#parts;
    await findModel(db, start.agent.workspaceId, (await findDefinition(db, start.agent)).model);
    return openConversation(db, start);
  }

  /**
   * Stores a person's message. It gets a turn of its own, after those before it, and exactly one reply.
   *
   * @returns Its position.
   */
  async send(conversation: RowKey, { text, key, forwarded = false, timeZone }: Message): Promise<number> {
    if (!text.trim() || text.length > LONGEST_MESSAGE) {
      throw new KeyporterError(
        'invalid_request',
        `A message has 1 to ${LONGEST_MESSAGE} characters. Send it in parts.`,
      );
    }
    const kept = await withoutSecrets(this.#parts.runner, conversation.id, text);
    const message = {
      kind: 'message',
      text: kept,
      forwarded,
      timeZone,
      ...(kept !== text && { masked: true }),
    } as const;
    const position = await addEntry(this.#parts, conversation, message, key);
    this.#turns.attend(conversation.id);
    return position;
  }

  /** The reply to the message at a position, or nothing if the wait ends first. */
  reply(
    id: string,
    position: number,
    wait: { timeoutMs: number; signal?: AbortSignal },
  ): Promise<ChatReply | undefined> {
    const parts = this.#parts;
    return parts.signals.until(id, () => readReply(parts, id, position), wait);
  }

  /** The entries after a position and the drafts between them, until the signal aborts or the conversation is gone. */
  async *follow(id: string, start: number, signal: AbortSignal): AsyncGenerator<ConversationEvent> {
    const parts = this.#parts;
    let after = start;
    let shown = '';
    const look = async (): Promise<ConversationEvent[] | undefined> => {
      const entries = await readEntries(parts, id, { after, limit: ENTRIES_AT_ONCE });
      if (entries.length > 0) return entries.map((data) => ({ event: 'entry', id: data.position, data }));
      const draft = await readWhole<Draft>(parts, 'conversationDrafts', id);
      const data = { text: '', step: null, ...draft, busy: (await openPositions(parts.db, id)).length > 0 };
      return JSON.stringify(data) === shown ? undefined : [{ event: 'draft', data }];
    };
    while (!signal.aborted && !this.#turns.isClosing && (await readConversation(parts.db, id))) {
      const events = await parts.signals.until(id, look, { timeoutMs: QUIET_MS, signal });
      shown = '';
      for (const event of events ?? []) {
        if (event.event === 'entry') after = event.id;
        else shown = JSON.stringify(event.data);
        yield event;
      }
    }
  }

  /** Stops the turn that is under way, on whichever node. Later messages still get theirs. */
  async stop(id: string): Promise<void> {
    const { db } = this.#parts;
    const [stopped = null] = await openPositions(db, id);
    await updateConversation(db, id, { stopped, waitsFor: null });
    this.#turns.stop(id, stopped);
  }

  /** Turns under way end as interrupted. Messages that wait are answered when a gateway is back. */
  close(): Promise<void> {
    return this.#turns.close();
  }
}
