import type { ChatReply, ConversationEntry, Said } from '../../contract/api/conversations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { type Database, deleteRows, findRow, insertRow, putRow, updateRows } from '../../core/store/database.ts';
import { flag, type RowKey } from '../../core/store/tables.ts';
import { hashToken } from '../../core/vault/token.ts';
import type { ChatStore, EntryRow } from './tables.ts';

type WholeTable = 'conversationMemories' | 'conversationDrafts';

export const MESSAGE_LIMITS = { waiting: 20, inAMinute: 60, entries: 10_000 };

/**
 * Adds an entry, and wakes whoever follows the conversation. A reply closes its message and its turn in the same commit.
 *
 * @param given Tells a message from others. One that is there already is not added again.
 * @returns Its position.
 */
export async function addEntry(store: ChatStore, place: RowKey, said: Said, given?: string): Promise<number> {
  const { id: conversationId, workspaceId } = place;
  const row = { id: newId('entry'), workspaceId, conversationId, createdAt: timestamp() };
  const sealed = await store.sealer.seal('conversationEntries', row, new Secret(said));
  const key = said.kind === 'message' ? hashToken(new Secret(given ?? row.id)) : null;
  const position = await store.db.transaction().execute(async (tx) => {
    const conversation = tx.updateTable('conversations').where('id', '=', conversationId);
    // This also makes the conversation's writers take turns, on PostgreSQL too.
    const last = await conversation.set({ activeAt: row.createdAt }).returning('position').executeTakeFirst();
    if (!last) throw new KeyporterError('not_found', 'The conversation was deleted. Start a new one.');
    const earlier = key && (await admitMessage(tx, conversationId, key, last.position));
    if (earlier) return earlier;
    const position = last.position + 1;
    const open = flag(said.kind === 'message' || said.kind === 'resume');
    const replyTo = said.kind === 'reply' ? said.to : null;
    await insertRow(tx, 'conversationEntries', { ...row, position, open, key, replyTo, sealed });
    await conversation.set({ position, ...(replyTo && { turn: null }) }).execute();
    if (replyTo) await updateRows(tx, 'conversationEntries', { conversationId, position: replyTo }, { open: 0 });
    if (!open) await deleteRows(tx, 'conversationDrafts', { id: conversationId });
    return position;
  });
  store.signals.notify(conversationId);
  return position;
}

/** Whether a message with this key of the sender's has arrived. */
export async function hasMessage(db: Database, conversationId: string, given: string): Promise<boolean> {
  const key = hashToken(new Secret(given));
  return (await findRow(db, 'conversationEntries', { conversationId, key })) !== undefined;
}

/** When the person last wrote. */
export async function lastMessageAt(db: Database, conversationId: string): Promise<string | undefined> {
  const messages = db
    .selectFrom('conversationEntries')
    .where('conversationId', '=', conversationId)
    .where('key', 'is not', null);
  return (await messages.select('createdAt').orderBy('position', 'desc').limit(1).executeTakeFirst())?.createdAt;
}

/** Refuses a message that is past a limit. Gives the position of one that was sent before. */
async function admitMessage(tx: Database, id: string, key: string, last: number): Promise<number | undefined> {
  const entries = tx.selectFrom('conversationEntries').select('position').where('conversationId', '=', id);
  const earlier = await entries.where('key', '=', key).executeTakeFirst();
  if (earlier) return earlier.position;
  if (last >= MESSAGE_LIMITS.entries) {
    throw new KeyporterError('limit_reached', 'This conversation is as long as one can be. Start a new one.');
  }
  const recent = await entries
    .where('key', 'is not', null)
    .where((eb) => eb.between('createdAt', timestamp(-60_000), timestamp(60_000)))
    .execute();
  const waiting = await openPositions(tx, id);
  if (recent.length < MESSAGE_LIMITS.inAMinute && waiting.length < MESSAGE_LIMITS.waiting) return undefined;
  throw new KeyporterError('too_many_requests', 'Messages are coming faster than they are answered. Wait for a reply.');
}

/** The positions of the messages that have no reply yet, oldest first. */
export async function openPositions(db: Database, conversationId: string): Promise<number[]> {
  const entries = db.selectFrom('conversationEntries').select('position');
  const rows = await entries.where((eb) => eb.and({ open: 1, conversationId })).execute();
  return rows.map(({ position }) => position).sort((a, b) => a - b);
}

export async function readEntries(
  { db, sealer }: ChatStore,
  conversationId: string,
  { after, limit }: { after: number; limit: number },
): Promise<ConversationEntry[]> {
  const rows = await db
    .selectFrom('conversationEntries')
    .selectAll()
    .where('conversationId', '=', conversationId)
    .where('position', '>', after)
    .orderBy('position')
    .limit(limit)
    .execute();
  const open = async (row: EntryRow): Promise<Said> => (await sealer.unseal<Said>('conversationEntries', row)).reveal();
  return Promise.all(rows.map(async (row) => ({ position: row.position, at: row.createdAt, ...(await open(row)) })));
}

export async function readReply(
  store: ChatStore,
  conversationId: string,
  replyTo: number,
): Promise<ChatReply | undefined> {
  const row = await findRow(store.db, 'conversationEntries', { conversationId, replyTo });
  return row && (await store.sealer.unseal<ChatReply>('conversationEntries', row)).reveal();
}

/** Replaces a value of which a conversation has one. */
export async function putWhole(
  store: ChatStore,
  table: WholeTable,
  { id, workspaceId }: RowKey,
  value: object,
): Promise<void> {
  const sealed = await store.sealer.seal(table, { id, workspaceId }, new Secret(value));
  await putRow(store.db, table, { id, workspaceId, sealed });
}

export async function readWhole<T>({ db, sealer }: ChatStore, table: WholeTable, id: string): Promise<T | undefined> {
  const row = await findRow(db, table, { id });
  return row && (await sealer.unseal<T>(table, row)).reveal();
}
