import type { AccessRequest, RequestFilter } from '../../contract/api/requests.ts';
import type { Named } from '../../contract/api/route.ts';
import type { Member } from '../../core/identity/members.ts';
import { defaultBoundary } from '../../core/policy/boundary.ts';
import { readSite, type SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { hasLiveView } from '../live-view/records.ts';
import { isSignInKind, settle } from './records.ts';
import { siteAt } from './site-at.ts';
import type { RequestRow } from './tables.ts';

/** The requests for one member, newest first. */
export async function listRequests(db: Database, member: Member, filter: RequestFilter): Promise<AccessRequest[]> {
  let query = db.selectFrom('requests').selectAll().where('memberId', '=', member.id);
  if (!filter.all) query = query.where('status', '=', 'open');
  if (filter.site) query = query.where('siteId', '=', filter.site);
  if (filter.run) query = query.where('runId', '=', filter.run);
  const rows = await query.orderBy('createdAt', 'desc').limit(filter.limit).execute();
  const settled = await Promise.all(rows.map((row) => settle(db, row)));
  const wanted = settled.filter(({ status }) => filter.all || status === 'open');
  return Promise.all(wanted.map((row) => describeRequest(db, row)));
}

export async function describeRequest(db: Database, request: RequestRow): Promise<AccessRequest> {
  const { id, kind, status, reason, cause, runId, memberId, createdAt, expiresAt } = request;
  const url = new URL(request.origin);
  const agent = await db
    .selectFrom('agents')
    .select(['id', 'name'])
    .where('id', '=', request.agentId)
    .executeTakeFirst();
  const site = await siteOf(db, request, agent ?? null);
  const waiting = site !== undefined && status === 'open' && isSignInKind(kind);
  return {
    ...{ id, kind, status, reason, cause, runId, createdAt, expiresAt },
    host: url.host,
    domains: site?.domains ?? defaultBoundary(url),
    agent: agent ?? null,
    site: site
      ? { id: site.id, name: site.name, shared: site.shared, signedIn: await holdsSecrets(db, site.id) }
      : null,
    held: waiting && (await hasLiveView(db, { siteId: site.id, memberId })),
  };
}

/** The member may have added the site, with a login, since it was asked for. Allowing it then opens that one. */
async function siteOf(db: Database, request: RequestRow, agent: Named | null): Promise<SiteRecord | undefined> {
  const { workspaceId, memberId, siteId, origin } = request;
  if (siteId === null) return (await siteAt(db, { workspaceId, memberId, agent, runId: null }, new URL(origin)))?.site;
  const row = await db.selectFrom('sites').selectAll().where('id', '=', siteId).executeTakeFirst();
  return row && readSite(row);
}

/** Whether a site has a login or a session. */
export async function holdsSecrets(db: Database, siteId: string): Promise<boolean> {
  const login = db.selectFrom('logins').select('id').where('id', '=', siteId);
  const session = db.selectFrom('sessions').select('id').where('id', '=', siteId);
  return (await login.union(session).executeTakeFirst()) !== undefined;
}
