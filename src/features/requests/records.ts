import type { RequestKind, RequestStatus } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { timestamp } from '../../contract/time.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Caller } from '../../core/policy/lease.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { atomically, type Database } from '../../core/store/database.ts';
import type { RequestRow } from './tables.ts';

const HOUR = 3_600_000;
const LIFETIME_MS = 24 * HOUR;
const KEPT_MS = 30 * 24 * HOUR;
/** Longer than any answer takes, and short enough that one which a crash cut off can be given again. */
const CLAIM_MS = 3 * 60_000;
const SIGN_IN_KINDS: RequestKind[] = ['login', 'code', 'takeover'];

/** What a person is to be asked for. */
export interface Need {
  kind: RequestKind;
  memberId: string;
  origin: string;
  site: SiteRecord | undefined;
  /** Names what is missing, so that it is asked for once. */
  key: string;
  cause?: string | null | undefined;
}

/** A site's sign-in is one need, whichever agent meets it and whatever stands in its way. Its creator answers. */
export function signInNeed(site: SiteRecord, kind: RequestKind, cause: string | null | undefined): Need {
  return { kind, memberId: site.creatorId, origin: new URL(site.url).origin, site, key: `sign-in ${site.id}`, cause };
}

/**
 * Opens a request, or gives the one that is open for the same need.
 *
 * @param admit Runs before a new one is made, and may refuse it.
 */
export function openRequest(
  db: Database,
  caller: Caller,
  need: Need,
  { reason = null, admit }: { reason?: string | null; admit?: (tx: Database) => Promise<void> } = {},
): Promise<RequestRow> {
  const { kind, memberId, origin, site, key, cause = null } = need;
  return atomically(db, async (tx) => {
    await lockMember(tx, memberId);
    const earlier = await latestRequest(tx, need);
    if (earlier?.status === 'open') return earlier;
    await admit?.(tx);
    await tx
      .deleteFrom('requests')
      .where('memberId', '=', memberId)
      .where('createdAt', '<', timestamp(-KEPT_MS))
      .execute();
    // Without its origin: admins can read this row, and the website may become a private site.
    await audit(tx, caller, { action: 'request.open', site, detail: kind });
    const about = { kind, origin, reason, cause, need: key, siteId: site?.id, siteEpoch: site?.epoch };
    const who = { workspaceId: caller.workspaceId, memberId, agentId: caller.agent?.id, runId: caller.runId };
    const conversationId = caller.conversation?.id;
    const times = { createdAt: timestamp(), expiresAt: timestamp(LIFETIME_MS) };
    return tx
      .insertInto('requests')
      .values({ id: newId('req'), status: 'open', elicited: 0, ...about, ...who, ...times, conversationId })
      .returningAll()
      .executeTakeFirstOrThrow();
  });
}

/** Makes the rest of the transaction take turns with others for this member, on PostgreSQL too. */
export async function lockMember(tx: Database, id: string): Promise<void> {
  await tx
    .updateTable('members')
    .set((eb) => ({ name: eb.ref('name') }))
    .where('id', '=', id)
    .execute();
}

export async function latestRequest(db: Database, { memberId, key }: Need): Promise<RequestRow | undefined> {
  const same = db.selectFrom('requests').selectAll().where('memberId', '=', memberId).where('need', '=', key);
  const row = await same.orderBy('createdAt', 'desc').limit(1).executeTakeFirst();
  return row && settle(db, row);
}

/** A request as it stands now, whoever it is for. */
export async function readRequest(db: Database, id: string): Promise<RequestRow | undefined> {
  const row = await db.selectFrom('requests').selectAll().where('id', '=', id).executeTakeFirst();
  return row && settle(db, row);
}

/** Its link is no credential: a request does not exist for anyone but the member whom it is for. */
export async function findRequest(db: Database, member: Member, id: string): Promise<RequestRow> {
  const request = await readRequest(db, id);
  if (request?.memberId === member.id) return request;
  throw new KeyporterError(
    'not_found',
    'There is no such request for you. Only the member whom it is for can see it: sign in as them.',
  );
}

/** Closes a request whose time is up, or whose site a person has reconnected or revoked in some other way. */
export async function settle(db: Database, request: RequestRow): Promise<RequestRow> {
  const status = request.status === 'open' ? await lapseOf(db, request) : undefined;
  if (!status) return request;
  await updateOpenRequest(db, request.id, closedAs(status));
  return { ...request, ...closedAs(status) };
}

/** Takes the right to answer. Of two answers at once, on any nodes, one gets it. */
export async function claimRequest(db: Database, id: string): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable('requests')
    .set({ claimedUntil: timestamp(CLAIM_MS), setback: null })
    .where('id', '=', id)
    .where('status', '=', 'open')
    .where((eb) => eb('claimedUntil', 'is', null).or('claimedUntil', '<', timestamp()))
    .executeTakeFirst();
  if (numUpdatedRows > 0n) return;
  throw new KeyporterError(
    'request_closed',
    'This request has been answered or has expired. If the agent still needs it, have it ask again.',
  );
}

/** Says whether this is the first time, so that an agent that keeps asking makes no window pop up twice. */
export async function claimElicitation(db: Database, member: Member, id: string): Promise<boolean> {
  const first = { id, memberId: member.id, status: 'open', elicited: 0 } as const;
  const update = db.updateTable('requests').set({ elicited: 1 });
  return (await update.where((eb) => eb.and(first)).executeTakeFirst()).numUpdatedRows > 0n;
}

export async function updateOpenRequest(db: Database, id: string, change: Partial<RequestRow>): Promise<void> {
  await db.updateTable('requests').set(change).where('id', '=', id).where('status', '=', 'open').execute();
}

/** Changes the request that is open for a site's sign-in, if there is one. */
export async function updateSignInRequest(db: Database, siteId: string, change: Partial<RequestRow>): Promise<void> {
  await db
    .updateTable('requests')
    .set(change)
    .where('siteId', '=', siteId)
    .where('status', '=', 'open')
    .where('kind', 'in', SIGN_IN_KINDS)
    .execute();
}

export function closedAs(status: RequestStatus): Pick<RequestRow, 'status' | 'closedAt'> {
  return { status, closedAt: timestamp() };
}

export function isSignInKind(kind: RequestKind): boolean {
  return SIGN_IN_KINDS.includes(kind);
}

async function lapseOf(db: Database, request: RequestRow): Promise<RequestStatus | undefined> {
  if (request.expiresAt <= timestamp()) return 'expired';
  if (!isSignInKind(request.kind)) return undefined;
  const site = await db
    .selectFrom('sites')
    .select('status')
    .where('id', '=', request.siteId)
    .where('epoch', '>', request.siteEpoch)
    .executeTakeFirst();
  if (!site || site.status === 'expired') return undefined;
  return site.status === 'revoked' ? 'expired' : 'done';
}
