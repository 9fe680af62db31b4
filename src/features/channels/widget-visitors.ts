import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Database } from '../../core/store/database.ts';
import { hashToken } from '../../core/vault/token.ts';
import type { ConversationRow } from '../chat/tables.ts';
import type { ChannelRow } from './tables.ts';

export async function addVisitor(
  db: Database,
  channel: ChannelRow,
  token: Secret,
  { id }: ConversationRow,
): Promise<void> {
  await db
    .insertInto('widgetVisitors')
    .values({ tokenHash: hashToken(token), channelId: channel.id, conversationId: id })
    .execute();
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
