import type { VisitorMessage, WidgetEvent } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import { type Database, getRow, insertIfNew } from '../../core/store/database.ts';
import { generateToken, hashToken } from '../../core/vault/token.ts';
import { hasMessage } from '../chat/entries.ts';
import { readConversation } from '../chat/records.ts';
import type { ConversationRow } from '../chat/tables.ts';
import { NOTICES, replyText } from './answer.ts';
import { countMessage, openChannel } from './records.ts';
import { clearFaults, noteFault, noteUnanswered } from './state.ts';
import type { ChannelParts, ChannelRow } from './tables.ts';

const PLAIN_ORIGIN = /^https?:\/\/[\w.:[\]-]{1,260}$/;

/** A browser cannot lie about its page's origin. Any other program can, and the rate limits are there for those. */
export async function openWidget(db: Database, id: string, request: Request): Promise<ChannelRow> {
  const channel = await openChannel(db, id);
  if (channel?.kind !== 'widget')
    throw new KeyporterError('not_found', 'There is no such chat, or it is switched off.');
  const origin = request.headers.get('origin') ?? '';
  const isListed = JSON.parse(channel.origins).includes(origin);
  // Only while it is being set up: later, a stranger who copies the tag has broken nothing.
  if (!channel.heard && isListed) await clearFaults(db, id, 'origin');
  if (isListed) return channel;
  if (!channel.heard && PLAIN_ORIGIN.test(origin)) {
    const detail = `A page at \`${origin}\` asked for the widget, and that origin is not listed. If it is yours, add it to the origins.`;
    await noteFault(db, id, 'origin', detail);
  }
  throw new KeyporterError(
    'bad_origin',
    "This page's origin is not listed for the widget. An admin can add it on the channel's page in Keyporter.",
  );
}

/** Gives the visitor's token: the one that came, or that of a new conversation. A repeated message meets no limit. */
export async function sendAsVisitor(
  parts: ChannelParts,
  channel: ChannelRow,
  { token, start, key, text }: VisitorMessage,
  remoteAddress: string,
): Promise<Secret> {
  const { db, conversations } = parts;
  const given = token ?? start;
  const held = given === undefined ? generateToken() : new Secret(given);
  const known = await (token === undefined ? readVisitor : findVisitor)(db, channel, held);
  if (known && key && (await hasMessage(db, known.id, key))) return held;
  await countAttempt(db, [100, 'messagesFromAddress', channel.id, remoteAddress]);
  await countMessage(db, channel, held.reveal());
  await conversations.send(known ?? (await startConversation(parts, channel, held)), { text, key });
  return held;
}

/** Why an agent cannot answer is for the channel's admins, as it names their models and settings. */
async function startConversation(
  { db, conversations }: ChannelParts,
  channel: ChannelRow,
  token: Secret,
): Promise<ConversationRow> {
  try {
    const agent = await getRow(db, 'agents', { id: channel.agentId });
    const tokenHash = hashToken(token);
    const conversation = await conversations.open({
      agent,
      channel: 'widget',
      memberId: null,
      key: channel.id + tokenHash,
    });
    await insertIfNew(db, 'widgetVisitors', { tokenHash, channelId: channel.id, conversationId: conversation.id });
    return conversation;
  } catch (error) {
    if (!(error instanceof KeyporterError)) throw error;
    await noteUnanswered(db, channel, error.message);
    throw new KeyporterError(error.code, NOTICES.unavailable);
  }
}

/** Messages and replies, and nothing of the agent's steps. It ends once no reply is due, so an idle page holds no connection. */
export async function* visitorEvents(
  { db, conversations }: ChannelParts,
  id: string,
  start: number,
  signal: AbortSignal,
): AsyncGenerator<WidgetEvent> {
  let after = start;
  /** What the agent said before a tool call stays on show until it says more. */
  let said = '';
  for await (const { event, data } of conversations.follow(id, start, signal)) {
    if (event === 'entry') {
      after = data.position;
      if (data.kind === 'text' || data.kind === 'reply') said = data.kind === 'text' ? data.text : '';
      if (data.kind === 'message') yield { event: 'message', id: after, data: { text: data.text } };
      if (data.kind === 'reply')
        yield { event: 'reply', id: after, data: { text: replyText(data), failed: data.problem !== null } };
    } else if (data.busy) {
      yield { event: 'draft', data: { text: data.text || said } };
    } else if (((await readConversation(db, id))?.position ?? 0) <= after) {
      return yield { event: 'end', data: {} };
    }
  }
}

/** The conversation that a visitor's token holds on this widget. */
export async function findVisitor(db: Database, channel: ChannelRow, token: Secret): Promise<ConversationRow> {
  const conversation = await readVisitor(db, channel, token);
  if (conversation) return conversation;
  throw new KeyporterError('link_expired', 'This conversation is no longer kept. Send a message to start a new one.');
}

function readVisitor(db: Database, channel: ChannelRow, token: Secret): Promise<ConversationRow | undefined> {
  return db
    .selectFrom('widgetVisitors')
    .innerJoin('conversations', 'conversations.id', 'conversationId')
    .selectAll('conversations')
    .where((eb) => eb.and({ tokenHash: hashToken(token), channelId: channel.id }))
    .executeTakeFirst();
}
