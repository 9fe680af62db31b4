import type { ChatReply } from '../../contract/api/conversations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { type Database, findRow, getRow } from '../../core/store/database.ts';
import { WAITS_FOR_OWNER } from '../chat/call-in-chat.ts';
import { readConversation, updateConversation } from '../chat/records.ts';
import type { ConversationRow } from '../chat/tables.ts';
import { readRequest } from '../requests/records.ts';
import { answerLinkCode, linkCodeIn, voidLinkCode } from './links.ts';
import type { Incoming } from './messages.ts';
import type { ChannelParts, ChannelRow } from './tables.ts';

interface Answering extends ChannelParts {
  signal: AbortSignal;
  /** Says something in the chat ahead of the reply. */
  tell(text: string): Promise<unknown>;
}

export const NOTICES = {
  excess: 'That is too many messages for now. Please write again in 15 minutes.',
  notText: 'I can read only text. Please type your message.',
  unavailable: 'I cannot answer just now. Please try again later.',
  fresh: 'Your next message starts a new conversation.',
  full: 'This conversation is full. Send your message again to start a new one.',
  codeInPublic:
    'Others can read this, so that code no longer works. Get a new one, and send it to me in a direct message.',
  badCode: 'That code is wrong, used or too old. Get a new one from Keyporter.',
};

const START_AGAIN = /^new chat[.!]?$/i;
const LOOK_MS = 3000;

/** What to say to a message, as Markdown. It may be asked again after a restart, and the agent still gets one turn. */
export async function answer(parts: Answering, channel: ChannelRow, message: Incoming): Promise<string> {
  const code = linkCodeIn(message.text);
  if (code) return answerCode(parts.db, channel, message, code);
  if (!message.text) return NOTICES.notText;
  const memberId = await principalOf(parts.db, channel, message);
  const conversation = await parts.conversations.open({
    agent: await getRow(parts.db, 'agents', { id: channel.agentId }),
    channel: channel.kind,
    memberId,
    key: JSON.stringify([channel.id, message.place, message.thread, message.sender]),
  });
  const text = await converse(parts, conversation, message);
  // What a member's logins brought is not for a chat that was unlinked meanwhile.
  return memberId === null || memberId === (await principalOf(parts.db, channel, message)) ? text : '';
}

/** Where others read or write, everyone is a visitor. A link holds only in the private chat where it was made. */
async function principalOf(
  db: Database,
  { id }: ChannelRow,
  { direct, sender, place }: Incoming,
): Promise<string | null> {
  return (direct && (await findRow(db, 'channelIdentities', { channelId: id, sender, place }))?.memberId) || null;
}

async function answerCode(db: Database, channel: ChannelRow, message: Incoming, code: string): Promise<string> {
  if (!message.direct) return voidLinkCode(db, code).then(() => NOTICES.codeInPublic);
  const second = await answerLinkCode(db, channel.id, code, message);
  if (!second) return NOTICES.badCode;
  return `To finish linking, enter \`${second.reveal()}\` in Keyporter, where you got the first code. If someone else gave you that code, stop here, and tell nobody this one.`;
}

async function converse(
  parts: Answering,
  conversation: ConversationRow,
  { text, event, forwarded }: Incoming,
): Promise<string> {
  const { db, conversations, signal } = parts;
  const { id } = conversation;
  /** It is kept, but the chat no longer finds it. */
  const retire = (notice: string): Promise<string> => updateConversation(db, id, { key: id }).then(() => notice);
  if (START_AGAIN.test(text)) return retire(NOTICES.fresh);
  try {
    const position = await conversations.send(conversation, { text, key: event, forwarded });
    let told: string | null = null;
    for (let now = await readConversation(db, id); now; now = await readConversation(db, id)) {
      if (now.waitsFor && now.waitsFor !== told) {
        told = now.waitsFor;
        // One that is theirs to answer has brought them its link.
        const request = await readRequest(db, told);
        if (request?.status === 'open' && request.memberId !== now.memberId) await parts.tell(WAITS_FOR_OWNER);
      }
      const reply = await conversations.reply(id, position, { timeoutMs: LOOK_MS, signal });
      signal.throwIfAborted();
      if (reply) return replyText(reply);
    }
    return '';
  } catch (error) {
    if (error instanceof KeyporterError && error.code === 'limit_reached') return retire(NOTICES.full);
    // One sender's haste is no fault of the channel.
    if (error instanceof KeyporterError && error.code === 'too_many_requests') return error.message;
    throw error;
  }
}

export function replyText({ text, problem }: ChatReply): string {
  return [text, problem?.detail].filter(Boolean).join('\n\n');
}
