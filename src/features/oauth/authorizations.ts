import { createHash, createHmac } from 'node:crypto';

import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { issueToken } from '../../core/identity/tokens.ts';
import { atomically, type Database, deleteRows, insertRow, updateRows } from '../../core/store/database.ts';
import type { TokenRow } from '../../core/store/tables.ts';
import { generateToken, hashToken } from '../../core/vault/token.ts';
import type { OAuthClient } from './clients.ts';
import type { AuthorizationRow } from './tables.ts';

export const ACCESS_SECONDS = 3600;
const CODE_MS = 5 * 60_000;
/** A client that has not refreshed for this long must ask again. */
const REFRESH_MS = 30 * 86_400_000;
/**
 * When an access token runs out, each call that a client has under way refreshes it, all with the same refresh token.
 * For this long after a refresh that was due, they all get the same answer, and it does not count as reuse.
 */
const REPEAT_MS = 10_000;
const DUE_MS = 10 * 60_000;

export interface TokenPair {
  accessToken: Secret;
  refreshToken: Secret;
}

export interface CodeTerms {
  client: OAuthClient;
  redirectUri: string;
  challenge: string;
}

type Authorization = AuthorizationRow &
  Pick<TokenRow, 'renewAt'> &
  Record<'workspaceId' | 'memberId' | 'agentId' | 'agentName' | 'name', string>;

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
    const codeHash = hashToken(code);
    await insertRow(tx, 'authorizations', { id, clientId: client.id, redirectUri, challenge, codeHash });
    await updateRows(tx, 'oauthClients', { id: client.id }, { allowedAt: timestamp() });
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
  return (await rotate(db, found, generateToken(), null)) ?? endForReuse(db, found);
}

export async function refresh(db: Database, clientId: string, presented: Secret): Promise<TokenPair | undefined> {
  const found = await find(db, clientId, 'familyHash', familyOf(presented));
  if (!found) return undefined;
  const repeated = repeatedPair(found, presented);
  if (repeated) return repeated;
  if (found.refreshHash !== hashToken(presented)) return endForReuse(db, found);
  // If another request got in first, look again.
  return (await rotate(db, found, presented, found.refreshHash)) ?? refresh(db, clientId, presented);
}

/** Ends the authorization that an access token or a refresh token belongs to. */
export async function revoke(db: Database, clientId: string, token: Secret): Promise<void> {
  const found = (await find(db, clientId, 'familyHash', familyOf(token))) ?? (await find(db, clientId, 'hash', token));
  if (found) await end(db, found);
}

/** Swaps both secrets, unless the stored refresh token is no longer `expectedHash`. */
function rotate(
  db: Database,
  found: Authorization,
  last: Secret,
  expectedHash: string | null,
): Promise<TokenPair | undefined> {
  const salt = generateToken().reveal();
  const pair = pairOf(nextRefreshToken(last, salt), salt);
  const repeatUntil = found.renewAt && found.renewAt < timestamp(DUE_MS) ? timestamp(REPEAT_MS) : null;
  return atomically(db, async (tx) => {
    const hashes = { familyHash: hashToken(familyOf(last)), refreshHash: hashToken(pair.refreshToken) };
    const expected = { id: found.id, refreshHash: expectedHash };
    if (!(await updateRows(tx, 'authorizations', expected, { ...hashes, salt, repeatUntil }))) return undefined;
    const times = { renewAt: timestamp(ACCESS_SECONDS * 1000), expiresAt: timestamp(REFRESH_MS) };
    await updateRows(tx, 'tokens', { id: found.id }, { hash: hashToken(pair.accessToken), ...times });
    return pair;
  });
}

/** The current pair, just after a refresh, for whoever holds the refresh token that went in or the one that came out. */
function repeatedPair({ salt, repeatUntil, refreshHash }: Authorization, presented: Secret): TokenPair | undefined {
  if (!salt || !repeatUntil || repeatUntil <= timestamp()) return undefined;
  const current = [presented, nextRefreshToken(presented, salt)].find((token) => hashToken(token) === refreshHash);
  return current && pairOf(current, salt);
}

/** Two parties hold a secret that works once, so neither is trusted further. */
async function endForReuse(db: Database, found: Authorization): Promise<undefined> {
  await end(db, found, new KeyporterError('unauthenticated', 'A code or refresh token was used twice.'));
}

async function end(db: Database, found: Authorization, refusal?: KeyporterError): Promise<void> {
  const { id, workspaceId, memberId, agentId, agentName, name } = found;
  await deleteRows(db, 'tokens', { id });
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
    .select(['tokens.renewAt', 'tokens.memberId', 'tokens.name'])
    .select(['agents.workspaceId', 'agents.id as agentId', 'agents.name as agentName'])
    .where(column, '=', hashToken(secret))
    .where('clientId', '=', clientId)
    .where('tokens.expiresAt', '>', timestamp())
    .executeTakeFirst();
}

/** The part that all refresh tokens of one authorization share, by which an old one is known without being stored. */
function familyOf(refreshToken: Secret): Secret {
  return new Secret(refreshToken.reveal().split('.', 1).join());
}

/** It takes both the client's secret and the stored salt, which is random and new at each refresh. */
function nextRefreshToken(last: Secret, salt: string): Secret {
  return new Secret(`${familyOf(last).reveal()}.${derive(last, `refresh ${salt}`)}`);
}

/** A refresh token with the access token that goes with it. */
function pairOf(refreshToken: Secret, salt: string): TokenPair {
  return { refreshToken, accessToken: new Secret(`kp_${derive(refreshToken, `access ${salt}`)}`) };
}

function derive(secret: Secret, label: string): string {
  return createHmac('sha256', secret.reveal()).update(label).digest('base64url');
}
