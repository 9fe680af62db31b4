import { isDeepStrictEqual } from 'node:util';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { type AuditEvent, audit } from '../audit/audit.ts';
import { mayEdit, readMember } from '../identity/members.ts';
import type { KeyedStore } from '../keys/keyring.ts';
import {
  type Caller,
  chooseSite,
  grantMissing,
  isEntitled,
  judgeLease,
  type Narrower,
  reachOf,
  type ScopedCaller,
  stateHolderOf,
} from '../policy/lease.ts';
import type { Reach } from '../policy/reach.ts';
import { isPath, parseWebUrl } from '../policy/url.ts';
import { MASK, type Redactor } from '../redact/redactor.ts';
import { isUnguessable } from '../redact/value-shape.ts';
import { type OpenSession, type OpenSessions, type SessionStamp, stampOf } from '../session/open-session.ts';
import { SiteChanged } from '../sites/change.ts';
import { updateLastCall } from '../sites/grants.ts';
import { findLogin, type Login, maskLogin, openLogin } from '../sites/logins.ts';
import { notEditable, type SiteRecord } from '../sites/sites.ts';
import type { Database } from '../store/database.ts';
import { sharedRead } from '../store/shared-read.ts';
import type { LoginRow } from '../store/tables.ts';
import { type SiteWithGrant, sitesByName, sitesByUrl, withScope } from './find.ts';

export interface LeaseRequest {
  /** What the audit row will say was asked: a tool's name, or a member's action. */
  action: string;
  /** A site's name or id. Without it, the URL picks the site. */
  site?: string | undefined;
  /** With `site`, it may be a path on that site. */
  url?: string | undefined;
  /** For the audit row, when there is no URL, or when one with a secret in it is refused. */
  detail?: string;
  /** The URL may be a key in itself, as a link in a message is, so the audit row gets only its origin. */
  secretUrl?: boolean;
  /** For the person who is reconnecting the site: its own session is leased, whatever its status. */
  reconnecting?: boolean;
  /** A login that this person has just entered, which is opened beside the stored one. */
  entered?: LoginRow;
}

/** Permission for one call to use one site, with the secrets that it needs. */
export interface Lease {
  caller: Caller;
  site: SiteRecord;
  /** The URL that was asked for, or else the site's. */
  url: URL;
  reach: Reach;
  /** Knows every secret that this lease can meet. Everything that the call returns passes through it. */
  redactor: Redactor;
  /** Whether the session is of the site's account. If not, the caller browses signed out. */
  signedIn: boolean;
  session: OpenSession;
  login: Login | null;
  entered?: Login | undefined;
}

/** A lease that was refused for a site that was found. */
export class LeaseRefusal extends KeyporterError {
  readonly siteId: string;

  constructor({ code, message }: KeyporterError, site: SiteRecord) {
    super(code, site.veiledName ? "That address is not open to this run. Ask the agent's owner." : message);
    this.siteId = site.id;
  }
}

interface Checking {
  db: Database;
  narrowers: Narrower[];
}

interface Opening extends KeyedStore {
  sessions: OpenSessions;
}

/** The only way to a site's secrets (promise 2): it checks, then decrypts, and writes one audit row either way. */
export async function leaseSite(parts: Checking & Opening, asking: Caller, request: LeaseRequest): Promise<Lease> {
  const { db } = parts;
  const { action, reconnecting = false } = request;
  const caller = await withScope(parts, asking);
  let url: URL | undefined;
  let found: SiteWithGrant | undefined;
  let lease: Lease;
  try {
    const path = request.site !== undefined && isPath(request.url ?? '') ? request.url : undefined;
    url = request.url === undefined || path ? undefined : parseWebUrl(request.url);
    found = await findOne(db, caller, request.site, url);
    if (path && found.site.veiledName) throw grantMissing();
    if (path) url = parseWebUrl(new URL(found.site.url).origin + path);
    const judged = reconnecting ? { ...found, site: { ...found.site, status: 'new' as const } } : found;
    const refusal = (await judgeEditor(db, caller, found.site)) ?? judgeLease(caller, judged, url, timestamp());
    if (refusal) throw new LeaseRefusal(refusal, found.site);
    const secrets = await unseal(parts, caller, found.site, request);
    lease = {
      caller: asking,
      site: found.site,
      url: url ?? new URL(found.site.url),
      reach: reachOf(found),
      ...secrets,
    };
  } catch (refusal) {
    const detail = url && (found && !request.secretUrl ? (request.detail ?? withoutKeys(url)) : url.origin);
    if (refusal instanceof KeyporterError)
      await recordRefusal(db, caller, { action, site: found?.site, detail, refusal });
    throw refusal;
  }
  const detail = url && (request.secretUrl ? url.origin : lease.redactor.url(url.href));
  await audit(db, caller, { action, site: lease.site, detail: detail ?? request.detail });
  if (caller.agent) await noteCall(db, caller.agent, found);
  return lease;
}

/** A refusal has decrypted nothing, and so has no redactor: its row gets no query, and no segment that could be a key. */
function withoutKeys({ origin, pathname }: URL): string {
  return (
    origin + pathname.replace(/[^/]+/g, (segment) => (/[%;]/.test(segment) || isUnguessable(segment) ? MASK : segment))
  );
}

/** Audits a refusal, and keeps it with the grant as what the agent last met on that site. */
export async function recordRefusal(
  db: Database,
  caller: Caller,
  event: AuditEvent & { refusal: KeyporterError },
): Promise<void> {
  await audit(db, caller, event);
  const met = { calledAt: timestamp(), refusal: event.refusal.code, refusedAt: timestamp() };
  if (caller.agent && event.site) await updateLastCall(db, caller.agent.id, event.site.id, met);
}

/** Why a lease would no longer be given on the same terms. It decrypts nothing and writes no audit row. */
export async function judgeAgain(parts: Checking, lease: Lease): Promise<KeyporterError | undefined> {
  const caller = await withScope(parts, lease.caller);
  const [found] = await sitesByName(parts.db, caller, lease.site.id);
  if (!found) return grantMissing();
  const isSame = hasSameTerms(lease, found.site, reachOf(found)) && (!lease.signedIn || isEntitled(caller, found.site));
  return judgeLease(caller, found, undefined, timestamp()) ?? (isSame ? undefined : new SiteChanged(lease.site));
}

export async function ensureStillValid(parts: Checking, lease: Lease): Promise<void> {
  const refusal = await judgeAgain(parts, lease);
  if (refusal) throw refusal;
}

/** What was loaded under a lease may not outlive its terms. */
export function hasSameTerms(lease: Lease, site: SiteRecord, reach: Reach): boolean {
  return site.epoch === lease.site.epoch && isDeepStrictEqual(reach, lease.reach);
}

async function findOne(db: Database, caller: ScopedCaller, name?: string, url?: URL): Promise<SiteWithGrant> {
  const byUrl = name === undefined ? url : undefined;
  const all = await sharedRead(db, ['sites', { ...caller, runId: null }, name, byUrl?.origin], () =>
    byUrl ? sitesByUrl(db, caller, byUrl) : sitesByName(db, caller, name ?? ''),
  );
  const candidates = byUrl ? chooseSite(caller, all, byUrl, timestamp()) : all;
  const [found, other] = candidates;
  if (other) {
    const choices = candidates.slice(0, 10).map(({ site }) => `${site.name} (${site.id})`);
    throw new KeyporterError('site_ambiguous', `Several sites fit: ${choices.join(', ')}. Pass one as \`site\`.`);
  }
  if (found) return found;
  if (!byUrl || (await sitesByUrl(db, { ...caller, agent: null, scope: {} }, byUrl)).length > 0) throw grantMissing();
  throw new KeyporterError(
    'outside_boundary',
    `${byUrl.origin} is not among the approved domains of any site granted to this agent. list_sites shows those; ` +
      'call request_access to ask for it, or a person can add it with `keyporter site add <url> --agents <agent>`.',
  );
}

/** Without an agent there is no grant, so it takes someone who could give one. */
async function judgeEditor(
  db: Database,
  { agent, memberId }: Caller,
  site: SiteRecord,
): Promise<KeyporterError | undefined> {
  if (agent || site.creatorId === memberId) return undefined;
  const member = await readMember(db, memberId);
  return member && mayEdit(member, site) ? undefined : notEditable(site);
}

async function unseal(
  parts: Opening,
  caller: ScopedCaller,
  site: SiteRecord,
  { reconnecting, entered: row }: LeaseRequest,
): Promise<Pick<Lease, 'redactor' | 'signedIn' | 'session' | 'login' | 'entered'>> {
  const { login = null, stamp } = isEntitled(caller, site) ? await storedFor(parts, site.id) : {};
  const signedIn = reconnecting || login !== null || stamp !== undefined;
  const isSites = signedIn && !(login && caller.scope.stateHolder);
  const session = isSites
    ? parts.sessions.ofSite(site)
    : parts.sessions.ofAgent(site, caller.agent?.id ?? null, stateHolderOf(caller));
  await (isSites ? session.sync(stamp) : session.ensureStored());
  const { redactor } = session;
  const entered = row && (await openLogin(parts.db, parts.keyring, row));
  for (const each of [login, entered]) maskLogin(redactor, each);
  return { redactor, signedIn, session, login, entered };
}

function storedFor({ db, keyring }: KeyedStore, siteId: string): Promise<{ login?: Login; stamp?: SessionStamp }> {
  return sharedRead(db, ['stored', siteId], async () => {
    const row = await findLogin(db, siteId);
    return { login: row && (await openLogin(db, keyring, row)), stamp: await stampOf(db, siteId) };
  });
}

/** To the minute, so that most reads write nothing here. */
async function noteCall(db: Database, agent: Named, { site, calledAt }: SiteWithGrant): Promise<void> {
  if (calledAt && Math.abs(Date.now() - Date.parse(calledAt)) < 60_000) return;
  await updateLastCall(db, agent.id, site.id, { calledAt: timestamp() });
}
