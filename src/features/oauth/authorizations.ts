import { createHash, createHmac } from 'node:crypto';

import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { issueToken } from '../../core/identity/tokens.ts';
import type { Caller } from '../../core/policy/lease.ts';
import { atomically, type Database, deleteRows, insertRow, updateRows } from '../../core/store/database.ts';
import type { TokenRow } from '../../core/store/tables.ts';
import { generateToken, hashToken } from '../../core/vault/token.ts';
import type { CallerNetwork } from './caller-network.ts';
import type { OAuthClient } from './clients.ts';
import type { AuthorizationRow } from './tables.ts';

const ACCESS_MS = 3_600_000;
const CODE_MS = 5 * 60_000;
/** A client that has not refreshed for this long must ask again. */
const REFRESH_MS = 30 * 86_400_000;
/**
 * When an access token runs out, each call that a client has under way refreshes it, all with the same refresh token.
 * For this long after a refresh that was due, they all get the same answer, and it does not count as reuse.
 */
const REPEAT_MS = 10_000;
const DUE_MS = 10 * 60_000;
/** A window may have been idle for a week, while another refreshed every hour. */
const SPENT_KEPT = 200;

export interface TokenPair {
  accessToken: Secret;
  refreshToken: Secret;
  /** When the access token runs out. */
  renewAt: string;
}

/** Who has come for tokens. */
export interface Asker {
  clientId: string;
  network: CallerNetwork | null;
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
  { clientId, network }: Asker,
  { verifier, redirectUri }: { verifier: Secret; redirectUri: string | null },
): Promise<TokenPair | undefined> {
  const found = await find(db, clientId, 'codeHash', code);
  const challenge = createHash('sha256').update(verifier.reveal()).digest('base64url');
  if (found?.challenge !== challenge || (redirectUri ?? found.redirectUri) !== found.redirectUri) return undefined;
  return (await rotate(db, { ...found, refreshHash: null }, generateToken(), network)) ?? endForReuse(db, found);
}

/**
 * Each window of a client keeps a copy of the refresh token, and comes with it long after another has replaced it. So
 * does a thief. The windows share a machine, and so a replaced token catches up only where the current one was fetched.
 * The address lets nobody in without a token that was really issued; from any other, or where addresses
 * tell nobody apart, that token ends everything.
 */
export async function refresh(db: Database, asker: Asker, presented: Secret): Promise<TokenPair | undefined> {
  const family = familyOf(presented);
  const found = await find(db, asker.clientId, 'familyHash', family);
  if (!found) return undefined;
  const hash = hashToken(presented);
  const spent = spentIn(found);
  const isCurrent = hash === found.refreshHash;
  const isRepeat = (isCurrent || hash === spent.at(-1)) && (found.repeatUntil ?? '') > timestamp();
  const catchesUp = spent.includes(hash) && (await isSameMachine(db, found, asker));
  if (!isCurrent && !isRepeat && !catchesUp) return endForReuse(db, found);
  // A new pair would make the other windows' access token useless, and have them refresh in turn.
  const isShared = spent.length > 0 && (isRepeat || (catchesUp && !isDue(found)));
  const pair = isShared
    ? pairOf(family, `${found.salt}`, `${found.renewAt}`)
    : await rotate(db, found, family, asker.network);
  // If another request got in first, look again.
  if (!pair) return refresh(db, asker, presented);
  if (!isCurrent && !isRepeat) await audit(db, callerIn(found), { action: 'oauth.share', detail: found.name });
  return pair;
}

/** A private address from which another member has come too is that of a proxy, a VPN or Docker's bridge. */
async function isSameMachine(db: Database, found: Authorization, { network }: Asker): Promise<boolean> {
  if (network?.name !== found.network) return false;
  const ofOthers = db
    .selectFrom('authorizations')
    .innerJoin('tokens', 'tokens.id', 'authorizations.id')
    .select('tokens.id')
    .where('network', '=', network.name)
    .where('tokens.memberId', '!=', found.memberId);
  return !network.isPrivate || !(await ofOthers.limit(1).executeTakeFirst());
}

/** Ends the authorization that an access token or a refresh token belongs to. */
export async function revoke(db: Database, clientId: string, token: Secret): Promise<void> {
  const found = (await find(db, clientId, 'familyHash', familyOf(token))) ?? (await find(db, clientId, 'hash', token));
  if (found) await end(db, found);
}

/** Swaps both secrets, unless the stored refresh token is no longer the one that was found. */
function rotate(
  db: Database,
  found: Authorization,
  family: Secret,
  from: Asker['network'],
): Promise<TokenPair | undefined> {
  const { id, refreshHash } = found;
  const network = from?.name ?? null;
  const salt = generateToken().reveal();
  const pair = pairOf(family, salt, timestamp(ACCESS_MS));
  const repeatUntil = isDue(found) ? timestamp(REPEAT_MS) : null;
  const spentHashes = JSON.stringify([...spentIn(found), ...(refreshHash ? [refreshHash] : [])].slice(-SPENT_KEPT));
  return atomically(db, async (tx) => {
    const hashes = { familyHash: hashToken(family), refreshHash: hashToken(pair.refreshToken), spentHashes };
    if (!(await updateRows(tx, 'authorizations', { id, refreshHash }, { ...hashes, salt, repeatUntil, network })))
      return undefined;
    const times = { renewAt: pair.renewAt, expiresAt: timestamp(REFRESH_MS) };
    await updateRows(tx, 'tokens', { id }, { hash: hashToken(pair.accessToken), ...times });
    return pair;
  });
}

function isDue({ renewAt }: Authorization): boolean {
  return renewAt !== null && renewAt < timestamp(DUE_MS);
}

function spentIn({ spentHashes }: Authorization): string[] {
  return JSON.parse(spentHashes ?? '[]');
}

/** Two parties hold a secret that works once, so neither is trusted further. */
async function endForReuse(db: Database, found: Authorization): Promise<undefined> {
  await end(db, found, new KeyporterError('unauthenticated', 'A code or refresh token was used twice.'));
}

async function end(db: Database, found: Authorization, refusal?: KeyporterError): Promise<void> {
  await deleteRows(db, 'tokens', { id: found.id });
  await audit(db, callerIn(found), { action: refusal ? 'oauth.reuse' : 'oauth.revoke', detail: found.name, refusal });
}

function callerIn({ workspaceId, memberId, agentId, agentName }: Authorization): Caller {
  return { workspaceId, memberId, agent: { id: agentId, name: agentName }, runId: null };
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

/** The part that all refresh tokens of one authorization share, by which even a very old one is known. */
function familyOf(refreshToken: Secret): Secret {
  return new Secret(refreshToken.reveal().split('.', 1).join());
}

/** It takes both the client's secret and the stored salt, which is random and new at each refresh. */
function pairOf(family: Secret, salt: string, renewAt: string): TokenPair {
  const refreshToken = new Secret(`${family.reveal()}.${derive(family, `refresh ${salt}`)}`);
  return { refreshToken, accessToken: new Secret(`kp_${derive(refreshToken, `access ${salt}`)}`), renewAt };
}

function derive(secret: Secret, label: string): string {
  return createHmac('sha256', secret.reveal()).update(label).digest('base64url');
}
