import type { SignedIn, Token } from '../../contract/api/account.ts';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import type { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/time.ts';
import { audit } from '../audit/audit.ts';
import { atomically, type Database } from '../store/database.ts';
import type { AgentRow, TokenRow } from '../store/tables.ts';
import { generateToken, hashToken } from '../vault/token.ts';
import { callerOf, type Member, mayEdit } from './members.ts';

const DAY_MS = 86_400_000;
const CONSOLE_MS = 30 * DAY_MS;
const KEY_MS = 90 * DAY_MS;
const USE_PRECISION_MS = 300_000;

/** Whoever presented a token: a member, or an agent acting for one. */
export interface Bearer {
  tokenId: string;
  tokenKind: TokenRow['kind'];
  member: Member;
  agent: Named | null;
}

export interface NewToken {
  memberId: string;
  agentId?: string;
  kind?: TokenRow['kind'];
  name: string;
  expiresAt?: string | null;
  /** Made at random unless given. */
  token?: Secret;
}

export async function issueToken(db: Database, wanted: NewToken): Promise<{ id: string; token: Secret }> {
  const { token = generateToken(), memberId, agentId = null, name, expiresAt = null } = wanted;
  const { kind = agentId ? 'agent' : 'key' } = wanted;
  const id = newId('token');
  await db.deleteFrom('tokens').where('memberId', '=', memberId).where('expiresAt', '<', timestamp(-DAY_MS)).execute();
  await db
    .insertInto('tokens')
    .values({ id, hash: hashToken(token), kind, memberId, agentId, name, expiresAt, createdAt: timestamp() })
    .execute();
  return { id, token };
}

export async function findBearer(db: Database, token: Secret): Promise<Bearer | undefined> {
  const row = await db
    .selectFrom('tokens')
    .innerJoin('members', 'members.id', 'tokens.memberId')
    .leftJoin('agents', 'agents.id', 'tokens.agentId')
    .select(['tokens.id as tokenId', 'tokens.kind as tokenKind', 'tokens.agentId', 'agents.name as agentName'])
    .select(['tokens.expiresAt', 'tokens.renewAt', 'tokens.usedAt'])
    .select(['members.id', 'members.workspaceId', 'members.name', 'members.role', 'members.owner'])
    .where('hash', '=', hashToken(token))
    .executeTakeFirst();
  if (!row) return undefined;
  const { tokenId, tokenKind, expiresAt, renewAt, usedAt, agentId, agentName, ...member } = row;
  if (hasExpired(expiresAt) || hasExpired(renewAt)) return undefined;
  if ((usedAt ?? '') < timestamp(-USE_PRECISION_MS)) {
    await db.updateTable('tokens').set({ usedAt: timestamp() }).where('id', '=', tokenId).execute();
  }
  return { tokenId, tokenKind, member, agent: agentId === null ? null : { id: agentId, name: agentName ?? '' } };
}

/** Whether a token was really issued, even if it has expired since. */
export async function wasIssued(db: Database, token: Secret): Promise<boolean> {
  const row = await db.selectFrom('tokens').select('id').where('hash', '=', hashToken(token)).executeTakeFirst();
  return row !== undefined;
}

export async function tokenStands(db: Database, tokenId: string): Promise<boolean> {
  const row = await db.selectFrom('tokens').select('expiresAt').where('id', '=', tokenId).executeTakeFirst();
  return row !== undefined && !hasExpired(row.expiresAt);
}

/** The member's tokens that still work, newest first. */
export async function listTokens(db: Database, { member, tokenId }: Bearer): Promise<Token[]> {
  const rows = await db
    .selectFrom('tokens')
    .leftJoin('agents', 'agents.id', 'tokens.agentId')
    .select(['tokens.id', 'tokens.kind', 'tokens.name', 'tokens.createdAt', 'tokens.expiresAt', 'tokens.usedAt'])
    .select(['agentId', 'agents.name as agentName'])
    .where('tokens.memberId', '=', member.id)
    .orderBy('tokens.createdAt', 'desc')
    .execute();
  return rows
    .filter(({ expiresAt }) => !hasExpired(expiresAt))
    .map(({ agentId, agentName, ...token }) => ({
      ...token,
      agent: agentId === null ? null : { id: agentId, name: agentName ?? '' },
      current: token.id === tokenId,
    }));
}

export function endToken(db: Database, member: Member, tokenId: string, action = 'token.end'): Promise<void> {
  return atomically(db, async (tx) => {
    const removal = tx.deleteFrom('tokens').where('id', '=', tokenId).where('memberId', '=', member.id);
    const ended = await removal.returning('name').executeTakeFirst();
    if (!ended) throw new KeyporterError('not_found', 'You have no token with that id. Check the id.');
    await audit(tx, callerOf(member), { action, detail: ended.name });
  });
}

/** @param options.rotate Ends the agent's other tokens: all of them if the member may edit it, else their own. */
export function issueAgentToken(
  db: Database,
  member: Member,
  agent: AgentRow,
  { name = agent.name, rotate, expiresAt }: { name?: string; rotate?: boolean; expiresAt?: string },
): Promise<{ id: string; token: Secret }> {
  return atomically(db, async (tx) => {
    const others = tx.deleteFrom('tokens').where('agentId', '=', agent.id);
    if (rotate) await (mayEdit(member, agent) ? others : others.where('memberId', '=', member.id)).execute();
    await audit(tx, callerOf(member, agent), { action: rotate ? 'token.rotate' : 'token.add' });
    return issueToken(tx, { memberId: member.id, agentId: agent.id, name, expiresAt });
  });
}

export function issueApiKey(
  db: Database,
  member: Member,
  { name, expiresAt = timestamp(KEY_MS) }: { name: string; expiresAt?: string | null },
): Promise<{ id: string; token: Secret; expiresAt: string | null }> {
  if (hasExpired(expiresAt)) throw new KeyporterError('invalid_request', 'That time has passed. Give one to come.');
  return atomically(db, async (tx) => {
    await audit(tx, callerOf(member), { action: 'token.add', detail: name });
    return { ...(await issueToken(tx, { memberId: member.id, name, expiresAt })), expiresAt };
  });
}

/** Signs a member in to the console, once the caller has made sure who they are. */
export function issueConsoleToken(db: Database, member: Member, how: string): Promise<SignedIn> {
  const expiresAt = timestamp(CONSOLE_MS);
  return atomically(db, async (tx) => {
    await audit(tx, callerOf(member), { action: 'member.sign_in', detail: how });
    const { token } = await issueToken(tx, { memberId: member.id, kind: 'console', name: how, expiresAt });
    return { token: token.reveal(), expiresAt };
  });
}

function hasExpired(expiresAt: string | null): boolean {
  return expiresAt !== null && expiresAt <= timestamp();
}
