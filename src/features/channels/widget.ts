import type { WidgetEvent } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import { type Database, getRow, insertRow } from '../../core/store/database.ts';
import { generateToken, hashToken } from '../../core/vault/token.ts';
import { readConversation } from '../chat/records.ts';
import type { ConversationRow } from '../chat/tables.ts';
import { NOTICES, replyText } from './answer.ts';
import { countMessage, noteProblem, openChannel } from './records.ts';
import type { ChannelParts, ChannelRow } from './tables.ts';

/** A browser cannot lie about its page's origin. Any other program can, and the rate limits are there for those. */
export async function openWidget(db: Database, id: string, request: Request): Promise<ChannelRow> {
  const channel = await openChannel(db, id);
  if (channel?.kind !== 'widget') {
    throw new KeyporterError('not_found', 'There is no such widget, or it is off. See `keyporter channel ls`.');
  }
  if (JSON.parse(channel.origins).includes(request.headers.get('origin'))) return channel;
  throw new KeyporterError(
    'bad_origin',
    "This page's origin is not listed for the widget. An admin can add it with `keyporter channel edit --origins`.",
  );
}

/** Gives the visitor's token: the one that came, or that of a new conversation. */
export async function sendAsVisitor(
  parts: ChannelParts,
  channel: ChannelRow,
  { token, text, remoteAddress }: { token?: string | undefined; text: string; remoteAddress: string },
): Promise<Secret> {
  const { db, conversations } = parts;
  const held = token === undefined ? generateToken() : new Secret(token);
  const known = token === undefined ? undefined : await findVisitor(db, channel, held);
  await countAttempt(db, [100, 'messagesFromAddress', channel.id, remoteAddress]);
  await countMessage(db, channel, held.reveal());
  await conversations.send(known ?? (await start(parts, channel, held)), { text });
  return held;
}

/** Why an agent cannot answer is for the channel's admins, as it names their models and settings. */
async function start(
  { db, conversations }: ChannelParts,
  channel: ChannelRow,
  token: Secret,
): Promise<ConversationRow> {
  try {
    const agent = await getRow(db, 'agents', { id: channel.agentId });
    const conversation = await conversations.open({ agent, channel: 'widget', memberId: null });
    const visitor = { tokenHash: hashToken(token), channelId: channel.id, conversationId: conversation.id };
    await insertRow(db, 'widgetVisitors', visitor);
    await noteProblem(db, channel, null);
    return conversation;
  } catch (error) {
    if (!(error instanceof KeyporterError)) throw error;
    await noteProblem(db, channel, error.message);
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
      if (data.kind === 'reply') yield { event: 'reply', id: after, data: { text: replyText(data) } };
    } else if (data.busy) {
      yield { event: 'draft', data: { text: data.text || said } };
    } else if (((await readConversation(db, id))?.position ?? 0) <= after) {
      return yield { event: 'end', data: {} };
    }
  }
}

/** The conversation that a visitor's token holds on this widget. */
export async function findVisitor(db: Database, channel: ChannelRow, token: Secret): Promise<ConversationRow> {
  const conversation = await db
    .selectFrom('widgetVisitors')
    .innerJoin('conversations', 'conversations.id', 'conversationId')
    .selectAll('conversations')
    .where((eb) => eb.and({ tokenHash: hashToken(token), channelId: channel.id }))
    .executeTakeFirst();
  if (conversation) return conversation;
  throw new KeyporterError('link_expired', 'This conversation is no longer kept. Send a message to start a new one.');
}
