import { createHash } from 'node:crypto';
import type { Named } from '../contract/api/route.ts';
import { KeyporterError } from '../contract/errors.ts';
import { Secret } from '../contract/secret.ts';
import { timestamp } from '../contract/time.ts';
import { atomically, type Database } from '../store/database.ts';
import type { AuthorizationRow } from '../store/tables/members.ts';
import { generateToken, hashToken } from '../vault/token.ts';
import { audit, callerOf } from './audit.ts';
import type { Member } from './members.ts';
import type { OAuthClient } from './oauth-clients.ts';
import { issueToken } from './tokens.ts';

export const ACCESS_SECONDS = 3600;
const CODE_MS = 5 * 60_000;
/** A client that has not refreshed for this long must ask again. */
const REFRESH_MS = 30 * 86_400_000;

export interface CodeTerms {
  client: OAuthClient;
  redirectUri: string;
  challenge: string;
}

export interface TokenPair {
  accessToken: Secret;
  refreshToken: Secret;
}

type Authorization = AuthorizationRow & Record<'workspaceId' | 'memberId' | 'agentId' | 'agentName' | 'name', string>;

/**
 * Records a member's consent as an agent token whose secret nobody knows yet. The code, and then each refresh, gives
 * that same row a new secret, so the caller's run goes on, and ending the token ends everything.
 *
 * @returns The code.
 */
export function authorize(db: Database, member: Member, agent: Named, terms: CodeTerms): Promise<Secret> {
  const { client, redirectUri, challenge } = terms;
  const name = `${client.name} (${new URL(redirectUri).hostname})`;
  const code = generateToken();
  return atomically(db, async (tx) => {
    const expiresAt = timestamp(CODE_MS);
    const { id } = await issueToken(tx, { memberId: member.id, agentId: agent.id, kind: 'oauth', name, expiresAt });
    await tx
      .insertInto('authorizations')
      .values({ id, clientId: client.id, redirectUri, challenge, codeHash: hashToken(code) })
      .execute();
    await tx.updateTable('oauthClients').set({ allowedAt: timestamp() }).where('id', '=', client.id).execute();
    await audit(tx, callerOf(member, agent), { action: 'oauth.allow', detail: name });
    return code;
  });
}

export async function redeemCode(
  db: Database,
  code: Secret,
  { clientId, verifier, redirectUri }: { clientId: string; verifier: Secret; redirectUri: string | null },
): Promise<TokenPair | undefined> {
  const found = await find(db, clientId, 'codeHash', code);
  const challenge = createHash('sha256').update(verifier.reveal()).digest('base64url');
  if (found?.challenge !== challenge || (redirectUri ?? found.redirectUri) !== found.redirectUri) return undefined;
  return rotate(db, found, generateToken(), null);
}

export async function refresh(db: Database, clientId: string, refreshToken: Secret): Promise<TokenPair | undefined> {
  const family = familyOf(refreshToken);
  const found = await find(db, clientId, 'familyHash', family);
  return found && rotate(db, found, family, hashToken(refreshToken));
}

/** Ends the authorization that an access token or a refresh token belongs to. */
export async function revoke(db: Database, clientId: string, token: Secret): Promise<void> {
  const found = (await find(db, clientId, 'familyHash', familyOf(token))) ?? (await find(db, clientId, 'hash', token));
  if (found) await end(db, found);
}

/**
 * Swaps both secrets if `presented` is still the current refresh token, or null for the code. If it is not, it has been
 * used before, so two parties hold it and neither is trusted further.
 */
function rotate(
  db: Database,
  found: Authorization,
  family: Secret,
  presented: string | null,
): Promise<TokenPair | undefined> {
  const accessToken = generateToken();
  const refreshToken = new Secret(`${family.reveal()}.${generateToken().reveal()}`);
  return atomically(db, async (tx) => {
    const { numUpdatedRows } = await tx
      .updateTable('authorizations')
      .set({ familyHash: hashToken(family), refreshHash: hashToken(refreshToken) })
      .where('id', '=', found.id)
      .where('refreshHash', presented === null ? 'is' : '=', presented)
      .executeTakeFirst();
    if (numUpdatedRows === 0n) {
      await end(tx, found, new KeyporterError('unauthenticated', 'A code or refresh token was used twice.'));
      return undefined;
    }
    await tx
      .updateTable('tokens')
      .set({
        hash: hashToken(accessToken),
        renewAt: timestamp(ACCESS_SECONDS * 1000),
        expiresAt: timestamp(REFRESH_MS),
      })
      .where('id', '=', found.id)
      .execute();
    return { accessToken, refreshToken };
  });
}

async function end(db: Database, found: Authorization, refusal?: KeyporterError): Promise<void> {
  const { id, workspaceId, memberId, agentId, agentName, name } = found;
  await db.deleteFrom('tokens').where('id', '=', id).execute();
  const caller = { workspaceId, memberId, agent: { id: agentId, name: agentName }, runId: null };
  await audit(db, caller, { action: refusal ? 'oauth.reuse' : 'oauth.revoke', detail: name, refusal });
}

function find(
  db: Database,
  clientId: string,
  column: 'codeHash' | 'familyHash' | 'hash',
  secret: Secret,
): Promise<Authorization | undefined> {
  return db
    .selectFrom('authorizations')
    .innerJoin('tokens', 'tokens.id', 'authorizations.id')
    .innerJoin('agents', 'agents.id', 'tokens.agentId')
    .selectAll('authorizations')
    .select([
      'agents.workspaceId',
      'tokens.memberId',
      'tokens.name',
      'agents.id as agentId',
      'agents.name as agentName',
    ])
    .where(column, '=', hashToken(secret))
    .where('clientId', '=', clientId)
    .where('tokens.expiresAt', '>', timestamp())
    .executeTakeFirst();
}

function familyOf(refreshToken: Secret): Secret {
  return new Secret(refreshToken.reveal().split('.', 1).join());
}
