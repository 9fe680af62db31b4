import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../audit/audit.ts';
import { atomically, type Database, deleteRows, findRow, insertRow, updateRows } from '../store/database.ts';
import type { AgentRow, TokenRow } from '../store/tables.ts';
import { generateToken, hashToken } from '../vault/token.ts';
import { callerOf, type Member, mayEdit } from './members.ts';

const DAY_MS = 86_400_000;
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
  await insertRow(db, 'tokens', {
    id,
    hash: hashToken(token),
    kind,
    memberId,
    agentId,
    name,
    expiresAt,
    createdAt: timestamp(),
  });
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
    await updateRows(db, 'tokens', { id: tokenId }, { usedAt: timestamp() });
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

export async function findToken(db: Database, member: Member, id: string): Promise<TokenRow> {
  const token = await findRow(db, 'tokens', { id, memberId: member.id });
  if (token) return token;
  throw new KeyporterError('not_found', 'You have no token with that id. Check the id.');
}

export async function endToken(tx: Database, member: Member, { id, name }: Named, action = 'token.end'): Promise<void> {
  await deleteRows(tx, 'tokens', { id });
  await audit(tx, callerOf(member), { action, detail: name });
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

export function hasExpired(expiresAt: string | null): boolean {
  return expiresAt !== null && expiresAt <= timestamp();
}
