import { isDeepStrictEqual } from 'node:util';
import { KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION } from '../../contract/session.ts';
import { timestamp } from '../../contract/time.ts';
import { changedMeanwhile } from '../../engines/session/problems.ts';
import { audit } from '../audit/audit.ts';
import type { Access } from '../core.ts';
import {
  type Caller,
  chooseSite,
  grantMissing,
  isEntitled,
  judgeLease,
  reachOf,
  stateHolderOf,
} from '../policy/lease.ts';
import type { Reach } from '../policy/reach.ts';
import { isPath, parseWebUrl } from '../policy/url.ts';
import type { Redactor } from '../redact/redactor.ts';
import type { SessionSlot, SessionStamp } from '../session/open-session.ts';
import { findLogin, type Login, openLogin } from '../sites/logins.ts';
import type { SiteRecord } from '../sites/sites.ts';
import { markUsed } from '../sites/status.ts';
import type { Database } from '../store/database.ts';
import { sharedRead } from '../store/shared-read.ts';
import { isKnownUrl, type SiteStanding, standingsByName, standingsByUrl } from './find.ts';

export interface LeaseRequest {
  /** What the audit row will say was asked: a tool's name, or a member's action. */
  action: string;
  /** A site's name or id. Without it, the URL picks the site. */
  site?: string | undefined;
  /** With `site`, it may be a path on that site. */
  url?: string | undefined;
  /** For the audit row, when there is no URL. */
  detail?: string;
  /** The URL may be a key in itself, as a link in a message is, so the audit row gets only its origin. */
  secretUrl?: boolean;
  /** For the person who is reconnecting the site: its own session slot is leased, whatever its status. */
  reconnecting?: boolean;
}

/** Permission for one call to use one site, with the secrets that it needs. Only `src/access` reads those. */
export interface Lease {
  caller: Caller;
  site: SiteRecord;
  /** The URL that was asked for, or else the site's. */
  url: URL;
  reach: Reach;
  /** Knows every secret that this lease can meet. Everything that the call returns passes through it. */
  redactor: Redactor;
  /** Whether the slot is the site's own session. If not, the caller browses signed out. */
  signedIn: boolean;
  slot: SessionSlot;
  login: Login | null;
}

/** The only way to a site's secrets (promise 2): it checks, then decrypts, and writes one audit row either way. */
export async function leaseSite(access: Access, caller: Caller, request: LeaseRequest): Promise<Lease> {
  const { db } = access;
  const { action } = request;
  let url: URL | undefined;
  let standing: SiteStanding | undefined;
  let lease: Lease;
  try {
    const path = request.site !== undefined && isPath(request.url ?? '') ? request.url : undefined;
    url = request.url === undefined || path ? undefined : parseWebUrl(request.url);
    standing = await findStanding(db, caller, request.site, url);
    if (path) url = parseWebUrl(new URL(standing.site.url).origin + path);
    const judged = request.reconnecting
      ? { ...standing, site: { ...standing.site, status: 'new' as const } }
      : standing;
    const refusal = judgeLease(caller, judged, url, timestamp());
    if (refusal) throw refusal;
    lease = await unseal(access, caller, standing, url, request.reconnecting);
  } catch (refusal) {
    // Nothing was decrypted, so there is no redactor yet: the row gets the origin and no more of the URL.
    if (refusal instanceof KeyporterError)
      await audit(db, caller, { action, site: standing?.site, detail: url?.origin, refusal });
    throw refusal;
  }
  await audit(db, caller, { action, site: lease.site, detail: url ? auditedUrl(lease, request) : request.detail });
  if (caller.agent) await markUsed(db, lease.site);
  return lease;
}

/** Whether a lease would still be given, on the same terms. It decrypts nothing and writes no audit row. */
export async function judgeStillStands(db: Database, lease: Lease): Promise<KeyporterError | undefined> {
  const [standing] = await standingsByName(db, lease.caller, lease.site.id);
  if (!standing) return grantMissing();
  const refusal = judgeLease(lease.caller, standing, undefined, timestamp());
  return refusal ?? (hasSameTerms(lease, standing.site, reachOf(standing)) ? undefined : changedMeanwhile(lease.site));
}

export async function ensureStillStands(db: Database, lease: Lease): Promise<void> {
  const refusal = await judgeStillStands(db, lease);
  if (refusal) throw refusal;
}

/** What was loaded under a lease may not outlive its terms. */
export function hasSameTerms(lease: Lease, site: SiteRecord, reach: Reach): boolean {
  return site.epoch === lease.site.epoch && isDeepStrictEqual(reach, lease.reach);
}

/** A persona's URLs may hold its details, which are never written in clear. */
function auditedUrl({ url, caller, redactor }: Lease, { secretUrl }: LeaseRequest): string {
  return secretUrl || caller.persona ? url.origin : redactor.url(url.href);
}

async function findStanding(db: Database, caller: Caller, name?: string, url?: URL): Promise<SiteStanding> {
  const byUrl = name === undefined ? url : undefined;
  const found = await sharedRead(db, ['standings', { ...caller, runId: null }, name, byUrl?.origin], () =>
    byUrl ? standingsByUrl(db, caller, byUrl) : standingsByName(db, caller, name ?? ''),
  );
  const candidates = byUrl ? chooseSite(caller, found, byUrl, timestamp()) : found;
  const [standing, other] = candidates;
  if (other) {
    const choices = candidates.slice(0, 10).map(({ site }) => `${site.name} (${site.id})`);
    throw new KeyporterError('site_ambiguous', `Several sites fit: ${choices.join(', ')}. Pass one as \`site\`.`);
  }
  if (standing) return standing;
  if (!byUrl || (await isKnownUrl(db, caller, byUrl))) throw grantMissing();
  throw new KeyporterError(
    'outside_boundary',
    `${byUrl.origin} is not among the approved domains of any site granted to this agent. list_sites shows those; ` +
      'a person can add it with `keyporter site add <url> --agents <agent>`.',
  );
}

async function unseal(
  access: Access,
  caller: Caller,
  standing: SiteStanding,
  url?: URL,
  reconnecting = false,
): Promise<Lease> {
  const { db, slots } = access;
  const { site } = standing;
  const { login = null, stamp } = isEntitled(caller, site) ? await storedFor(access, site.id) : {};
  const signedIn = reconnecting || login !== null || stamp !== undefined;
  const slot = signedIn ? slots.ofSite(site) : slots.ofAgent(site, caller.agent?.id ?? null, stateHolderOf(caller));
  await (signedIn ? slot.sync(stamp) : openSignedOut(db, slot));
  const { redactor } = slot;
  if (login) redactor.add(login.password, 'password');
  if (caller.persona?.account) redactor.add(caller.persona.account.password, 'password');
  if (login?.totpSecret) redactor.add(login.totpSecret, 'token');
  return { caller, site, url: url ?? new URL(site.url), reach: reachOf(standing), redactor, signedIn, slot, login };
}

function storedFor({ db, keyring }: Access, siteId: string): Promise<{ login?: Login; stamp?: SessionStamp }> {
  return sharedRead(db, ['stored', siteId], async () => {
    const row = await findLogin(db, siteId);
    return { login: row && (await openLogin(keyring, row)), stamp: await stampOf(db, siteId) };
  });
}

/** The row exists before it is used, so that write-back only ever updates, and cannot undo an `agent reset`. */
async function openSignedOut(db: Database, slot: SessionSlot): Promise<void> {
  const stamp = await stampOf(db, slot.address.id);
  if (stamp) return slot.sync(stamp);
  const row = await slot.newRow({ state: EMPTY_SESSION, probe: null }, null);
  await db
    .insertInto('sessions')
    .values(row)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await slot.reload();
}

function stampOf(db: Database, id: string): Promise<SessionStamp | undefined> {
  return db.selectFrom('sessions').select(['generation', 'version']).where('id', '=', id).executeTakeFirst();
}
