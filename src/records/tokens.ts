import type { Named } from '../contract/api/route.ts';
import { KeyporterError } from '../contract/errors.ts';
import { newId } from '../contract/ids.ts';
import type { Secret } from '../contract/secret.ts';
import { timestamp } from '../contract/time.ts';
import { atomically, type Database } from '../store/database.ts';
import type { AgentRow } from '../store/tables.ts';
import { generateToken, hashToken } from '../vault/token.ts';
import { audit, callerOf } from './audit.ts';
import { type Member, mayEdit } from './members.ts';

/** Whoever presented a token: a member, or an agent acting for one. */
export interface Bearer {
  tokenId: string;
  member: Member;
  agent: Named | null;
}

export interface NewToken {
  memberId: string;
  agentId?: string;
  name: string;
  expiresAt?: string;
  /** Made at random unless given. */
  token?: Secret;
}

export async function issueToken(db: Database, wanted: NewToken): Promise<{ id: string; token: Secret }> {
  const { token = generateToken(), memberId, agentId = null, name, expiresAt = null } = wanted;
  const id = newId('token');
  await db
    .insertInto('tokens')
    .values({ id, hash: hashToken(token), memberId, agentId, name, expiresAt, createdAt: timestamp() })
    .execute();
  return { id, token };
}

export async function findBearer(db: Database, token: Secret): Promise<Bearer | undefined> {
  const row = await db
    .selectFrom('tokens')
    .innerJoin('members', 'members.id', 'tokens.memberId')
    .leftJoin('agents', 'agents.id', 'tokens.agentId')
    .select(['tokens.id as tokenId', 'tokens.expiresAt', 'tokens.agentId', 'agents.name as agentName'])
    .select(['members.id', 'members.workspaceId', 'members.name', 'members.role', 'members.owner'])
    .where('hash', '=', hashToken(token))
    .executeTakeFirst();
  if (!row) return undefined;
  const { tokenId, expiresAt, agentId, agentName, ...member } = row;
  if (hasExpired(expiresAt)) return undefined;
  return { tokenId, member, agent: agentId === null ? null : { id: agentId, name: agentName ?? '' } };
}

export async function tokenStands(db: Database, tokenId: string): Promise<boolean> {
  const row = await db.selectFrom('tokens').select('expiresAt').where('id', '=', tokenId).executeTakeFirst();
  return row !== undefined && !hasExpired(row.expiresAt);
}

export async function endToken(db: Database, member: Member, tokenId: string): Promise<void> {
  const { numDeletedRows } = await db
    .deleteFrom('tokens')
    .where('id', '=', tokenId)
    .where('memberId', '=', member.id)
    .executeTakeFirst();
  if (numDeletedRows === 0n) throw new KeyporterError('not_found', 'You have no token with that id. Check the id.');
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

function hasExpired(expiresAt: string | null): boolean {
  return expiresAt !== null && expiresAt <= timestamp();
}
