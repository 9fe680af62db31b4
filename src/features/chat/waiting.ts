import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import { timestamp } from '../../contract/time.ts';
import type { Database } from '../../core/store/database.ts';
import { idList } from '../../core/store/id-list.ts';
import type { Tables } from '../../core/store/tables.ts';
import type { ConversationRow } from './tables.ts';

/** How long a killed node keeps others from its conversations. */
export const HOLD_MS = 30_000;

function freeFor(holder: string): (eb: ExpressionBuilder<Tables, 'conversations'>) => Expression<SqlBool> {
  return (eb) => eb.or([eb('holder', 'is', null), eb('holder', '=', holder), eb('heldUntil', '<', timestamp())]);
}

/** Takes a conversation for one node, unless another has it. */
export function holdConversation(db: Database, id: string, holder: string): Promise<ConversationRow | undefined> {
  return db
    .updateTable('conversations')
    .set({ holder, heldUntil: timestamp(HOLD_MS) })
    .where('id', '=', id)
    .where(freeFor(holder))
    .returningAll()
    .executeTakeFirst();
}

export async function renewHolds(db: Database, holder: string, ids: string[]): Promise<void> {
  const renewal = db.updateTable('conversations').set({ heldUntil: timestamp(HOLD_MS) });
  await renewal.where('holder', '=', holder).where('id', 'in', idList(ids)).execute();
}

export async function releaseHold(db: Database, id: string, holder: string): Promise<void> {
  const release = db.updateTable('conversations').set({ holder: null, heldUntil: null });
  await release.where((eb) => eb.and({ id, holder })).execute();
}

export function heldBy(db: Database, holder: string): Promise<Pick<ConversationRow, 'id' | 'stopped'>[]> {
  return db.selectFrom('conversations').select(['id', 'stopped']).where('holder', '=', holder).execute();
}

/** The conversations with an unanswered message that this node may take, longest waiting first. */
export async function unanswered(db: Database, holder: string): Promise<string[]> {
  const rows = await db
    .selectFrom('conversations')
    .select('id')
    .where('id', 'in', db.selectFrom('conversationEntries').select('conversationId').where('open', '=', 1))
    .where(freeFor(holder))
    .orderBy('activeAt')
    .execute();
  return rows.map(({ id }) => id);
}

/** Takes the conversations whose request was granted while no turn waited for it. Each is given to one caller. */
export async function takeResumable(db: Database): Promise<ConversationRow[]> {
  const found = await db
    .selectFrom('conversations')
    .innerJoin('requests', 'requests.id', 'waitsFor')
    .select('conversations.id')
    .where('waitsFor', '>', '')
    .where('turn', 'is', null)
    .where('requests.status', '=', 'done')
    .execute();
  if (found.length === 0) return [];
  const ids = found.map(({ id }) => id);
  const taking = db.updateTable('conversations').set({ waitsFor: null }).where('id', 'in', idList(ids));
  return taking.where('waitsFor', 'is not', null).where('turn', 'is', null).returningAll().execute();
}
