import type { Channel, Conversation } from '../../contract/api/conversations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import type { Member } from '../../core/identity/members.ts';
import { countRows, type Database, findRow, getRow, insertIfNew, updateRows } from '../../core/store/database.ts';
import { hashToken } from '../../core/vault/token.ts';
import { readEntries } from './entries.ts';
import type { ChatStore, ConversationRow } from './tables.ts';

const HOUR = 3_600_000;
const KEPT_DAYS = { member: 90, visitor: 30 };
/** With one agent: by one member, or by all its visitors together. */
const STARTS_AN_HOUR = 1000;
const TITLE_LENGTH = 80;

export interface ConversationStart {
  agent: { id: string; workspaceId: string };
  channel: Channel;
  /** Null for an anonymous visitor. */
  memberId: string | null;
  /** What the channel knows it by, such as a thread. Without one, the conversation is always a new one. */
  key?: string | undefined;
}

/** Finds the conversation with this agent, channel, principal and key, or starts it. */
export async function openConversation(db: Database, start: ConversationStart): Promise<ConversationRow> {
  const { agent, channel, memberId } = start;
  const id = newId('conv');
  const key = hashToken(new Secret(JSON.stringify([agent.id, channel, memberId, start.key ?? id])));
  const found = await findRow(db, 'conversations', { key });
  if (found) return found;
  await ensureRoom(db, start);
  const times = { createdAt: timestamp(), activeAt: timestamp() };
  const who = { workspaceId: agent.workspaceId, agentId: agent.id, memberId };
  await insertIfNew(db, 'conversations', { id, channel, key, position: 0, ...who, ...times });
  return getRow(db, 'conversations', { key });
}

async function ensureRoom(db: Database, { agent, memberId }: ConversationStart): Promise<void> {
  const theirs = db.selectFrom('conversations').where((eb) => eb.and({ agentId: agent.id, memberId }));
  if ((await countRows(theirs.where('createdAt', '>', timestamp(-HOUR)))) < STARTS_AN_HOUR) return;
  throw new KeyporterError(
    'too_many_requests',
    `${STARTS_AN_HOUR} conversations were started with this agent within an hour. Try again later.`,
  );
}

export function readConversation(db: Database, id: string): Promise<ConversationRow | undefined> {
  return findRow(db, 'conversations', { id });
}

/** A member's conversation exists for them alone, and a visitor's for the workspace's admins. */
export async function findConversation(db: Database, member: Member, id: string): Promise<ConversationRow> {
  const row = await readConversation(db, id);
  const isSeen = row?.memberId === null ? member.role === 'admin' : row?.memberId === member.id;
  if (isSeen && row?.workspaceId === member.workspaceId) return row;
  throw new KeyporterError('not_found', 'There is no such conversation, or it is no longer kept. Start a new one.');
}

export async function listConversations(
  store: ChatStore,
  member: Member,
  only: { agentId?: string | undefined; visitors?: boolean | undefined; before?: string | undefined; limit: number },
): Promise<Conversation[]> {
  if (only.visitors && member.role !== 'admin') return [];
  let query = store.db
    .selectFrom('conversations')
    .selectAll()
    .where((eb) => eb.and({ workspaceId: member.workspaceId, memberId: only.visitors ? null : member.id }));
  if (only.agentId) query = query.where('agentId', '=', only.agentId);
  if (only.before) query = query.where('activeAt', '<', only.before);
  const rows = await query.orderBy('activeAt', 'desc').limit(only.limit).execute();
  return Promise.all(rows.map((row) => describeConversation(store, row)));
}

export async function describeConversation(store: ChatStore, row: ConversationRow): Promise<Conversation> {
  const { id, agentId, channel, memberId, runId, createdAt, activeAt } = row;
  const agent = { id: agentId, name: (await getRow(store.db, 'agents', { id: agentId })).name };
  const [first] = await readEntries(store, id, { after: 0, limit: 1 });
  const title = first?.kind === 'message' ? [...first.text.replace(/\s+/g, ' ')].slice(0, TITLE_LENGTH).join('') : null;
  return { id, agent, channel, visitor: memberId === null, title, runId, createdAt, activeAt };
}

export async function updateConversation(db: Database, id: string, change: Partial<ConversationRow>): Promise<void> {
  await updateRows(db, 'conversations', { id }, change);
}

export async function deleteOldConversations(db: Database): Promise<void> {
  const since = (days: number): string => timestamp(-days * 24 * HOUR);
  await db
    .deleteFrom('conversations')
    .where('activeAt', '<', since(KEPT_DAYS.visitor))
    .where((eb) => eb('memberId', 'is', null).or('activeAt', '<', since(KEPT_DAYS.member)))
    .execute();
}
