import type { SignedIn, Token } from '../../contract/api/account.ts';
import type { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { type Bearer, endToken, findToken, hasExpired, issueToken } from '../../core/identity/tokens.ts';
import { atomically, type Database } from '../../core/store/database.ts';

const DAY_MS = 86_400_000;
const CONSOLE_MS = 30 * DAY_MS;
const KEY_MS = 90 * DAY_MS;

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

export async function issueApiKey(
  db: Database,
  member: Member,
  { name, expiresAt = timestamp(KEY_MS) }: { name: string; expiresAt?: string | null },
): Promise<{ id: string; token: Secret; expiresAt: string | null }> {
  await audit(db, callerOf(member), { action: 'token.add', detail: name });
  return { ...(await issueToken(db, { memberId: member.id, name, expiresAt })), expiresAt };
}

export async function signOut(tx: Database, { member, tokenId }: Bearer): Promise<void> {
  await endToken(tx, member, await findToken(tx, member, tokenId), 'member.sign_out');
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
