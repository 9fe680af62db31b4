import type { SelectQueryBuilder } from 'kysely';
import type { RequestKind, RequestStatus } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { grantState } from '../../contract/grant-state.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Core } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Caller } from '../../core/policy/lease.ts';
import { findGrant, readGrant, updateLastCall } from '../../core/sites/grants.ts';
import { type SiteRecord, visibleTo } from '../../core/sites/sites.ts';
import { atomically, type Database, findRow, updateRows } from '../../core/store/database.ts';
import type { Tables } from '../../core/store/tables.ts';
import type { RequestRow } from './tables.ts';
import { settleWrite } from './write-outcome.ts';

/** How long a run waits for a person, and a page is held for them. They may be fetching a code on the same phone. */
export const PERSON_WAIT_MS = 10 * 60_000;
const HOUR = 3_600_000;
export const LIFETIME_MS = 24 * HOUR;
const KEPT_MS = 30 * 24 * HOUR;
const SIGN_IN_KINDS: RequestKind[] = ['login', 'code', 'push', 'takeover'];

/** What a person is to be asked for. */
export interface Need {
  kind: RequestKind;
  memberId: string;
  origin: string;
  site: SiteRecord | undefined;
  /** Names what is missing, so that it is asked for once. */
  key: string;
  cause?: string | null | undefined;
  access?: RequestRow['access'];
}

/** A site's sign-in is one need, whichever agent meets it and whatever stands in its way. Its creator answers. */
export function signInNeed(site: SiteRecord, kind: RequestKind, cause: string | null | undefined): Need {
  return { kind, memberId: site.creatorId, origin: new URL(site.url).origin, site, key: `sign-in ${site.id}`, cause };
}

interface Occasion extends Partial<Pick<RequestRow, 'id' | 'reason' | 'conversationId' | 'outcome' | 'expiresAt'>> {
  /** Runs before a new request is made, and may refuse it. */
  admit?(tx: Database): Promise<void>;
}

/** Opens a request, or gives the one that is open for the same need. */
export function openRequest(
  db: Database,
  caller: Caller,
  need: Need,
  { admit, ...given }: Occasion = {},
): Promise<RequestRow> {
  const { kind, memberId, origin, site, key, cause = null, access = null } = need;
  return atomically(db, async (tx) => {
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
    const about = { kind, origin, cause, access, need: key, siteId: site?.id, siteEpoch: site?.epoch };
    const who = { workspaceId: caller.workspaceId, memberId, agentId: caller.agent?.id, runId: caller.runId };
    const times = { createdAt: timestamp(), expiresAt: timestamp(LIFETIME_MS) };
    return tx
      .insertInto('requests')
      .values({ id: newId('req'), status: 'open', elicited: 0, ...about, ...who, ...times, ...given })
      .returningAll()
      .executeTakeFirstOrThrow();
  });
}

export async function latestRequest(db: Database, { memberId, key }: Need): Promise<RequestRow | undefined> {
  const same = db.selectFrom('requests').selectAll().where('memberId', '=', memberId).where('need', '=', key);
  const row = await same.orderBy('createdAt', 'desc').limit(1).executeTakeFirst();
  return row && settle(db, row);
}

/** A request as it stands now, whoever it is for. */
export async function readRequest(db: Database, id: string): Promise<RequestRow | undefined> {
  const row = await findRow(db, 'requests', { id });
  return row && settle(db, row);
}

/** Its link is no credential: a request does not exist for anyone but the member whom it is for, or a write's editors. */
export async function findRequest(db: Database, member: Member, id: string): Promise<RequestRow> {
  const request = await readRequest(db, id);
  if (request && (await maySee(db, member, request))) return request;
  throw new KeyporterError(
    'not_found',
    'There is no such request for you. Only the member whom it is for can see it: sign in as them.',
  );
}

async function maySee(db: Database, member: Member, { kind, memberId, siteId }: RequestRow): Promise<boolean> {
  if (kind !== 'write') return memberId === member.id;
  return (await editableSites(db, member).where('sites.id', '=', siteId).executeTakeFirst()) !== undefined;
}

/** The ids of the sites whose grants a member may edit. */
export function editableSites(db: Database, member: Member): SelectQueryBuilder<Tables, 'sites', { id: string }> {
  const visible = db.selectFrom('sites').select('sites.id').where(visibleTo(member));
  return member.role === 'admin' ? visible : visible.where('sites.creatorId', '=', member.id);
}

/** Closes a request whose time is up, or whose site or grant a person has seen to in some other way. */
export async function settle(db: Database, request: RequestRow): Promise<RequestRow> {
  if (request.kind === 'write') return settleWrite(db, request);
  const status = request.status === 'open' ? await lapseOf(db, request) : undefined;
  if (!status) return request;
  await closeRequest(db, request, status);
  return { ...request, status, closedAt: timestamp() };
}

export async function closeRequest(
  db: Database,
  { id, kind, agentId, siteId }: RequestRow,
  status: RequestStatus,
): Promise<void> {
  const wasOpen = await updateRows(db, 'requests', { id, status: 'open' }, { status, siteId, closedAt: timestamp() });
  // From here on the grant shows whether the agent has tried the site since its answer.
  const isNews = status === 'done' || (status === 'declined' && kind === 'confirm');
  if (wasOpen && isNews && agentId && siteId) await updateLastCall(db, agentId, siteId, { calledAt: null });
}

/** Where a person answers a request. Anyone may be told it. */
export function linkTo({ publicUrl }: Core, requestId: string): string {
  return new URL(`/requests/${requestId}`, publicUrl()).href;
}

/** The latest request for a site's sign-in. */
export function signInRequestOf(db: Database, site: SiteRecord): Promise<RequestRow | undefined> {
  return latestRequest(db, signInNeed(site, 'takeover', null));
}

/** Says whether this is the first time, so that an agent that keeps asking makes no window pop up twice. */
export async function claimElicitation(db: Database, member: Member, id: string): Promise<boolean> {
  return updateRows(db, 'requests', { id, memberId: member.id, status: 'open', elicited: 0 }, { elicited: 1 });
}

export async function updateOpenRequest(db: Database, id: string, change: Partial<RequestRow>): Promise<void> {
  await updateRows(db, 'requests', { id, status: 'open' }, change);
}

export function openSignInRequests(db: Database, siteId: string): Promise<RequestRow[]> {
  return db
    .selectFrom('requests')
    .selectAll()
    .where((eb) => eb.and({ siteId, status: 'open' }))
    .where('kind', 'in', SIGN_IN_KINDS)
    .execute();
}

export function isSignInKind(kind: RequestKind): boolean {
  return SIGN_IN_KINDS.includes(kind);
}

/** It asks to widen a grant in force. Without one there is nothing to widen, and the agent must ask to read again. */
async function lapseOfAct(db: Database, { agentId, siteId, access }: RequestRow): Promise<RequestStatus | undefined> {
  const grant = await findGrant(db, `${agentId}`, `${siteId}`);
  if (!grant || grantState(readGrant(grant)) !== 'on') return 'expired';
  return grant.access === 'act' || grant.access === access ? 'done' : undefined;
}

async function lapseOf(db: Database, request: RequestRow): Promise<RequestStatus | undefined> {
  if (request.expiresAt <= timestamp()) return 'expired';
  if (request.kind === 'act') return lapseOfAct(db, request);
  if (!isSignInKind(request.kind) && request.kind !== 'confirm') return undefined;
  const site = await db
    .selectFrom('sites')
    .select('status')
    .where('id', '=', request.siteId)
    .where('epoch', '>', request.siteEpoch)
    .executeTakeFirst();
  // The login or the session that it was about may be another by now.
  if (site && request.kind === 'confirm') return 'expired';
  if (!site || site.status === 'expired') return undefined;
  return site.status === 'revoked' ? 'expired' : 'done';
}
