import type { AccessRequest, RequestFilter } from '../contract/api/requests.ts';
import { defaultBoundary } from '../policy/boundary.ts';
import type { Database } from '../store/database.ts';
import type { RequestRow } from '../store/tables/requests.ts';
import { hasLiveView } from './live-views.ts';
import type { Member } from './members.ts';
import { isSignInKind, settle } from './requests.ts';
import { readSite } from './sites.ts';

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
  const row = await db.selectFrom('sites').selectAll().where('id', '=', request.siteId).executeTakeFirst();
  const site = row && readSite(row);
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

/** Whether a site has a login or a session. */
export async function holdsSecrets(db: Database, siteId: string): Promise<boolean> {
  const login = db.selectFrom('logins').select('id').where('id', '=', siteId);
  const session = db.selectFrom('sessions').select('id').where('id', '=', siteId);
  return (await login.union(session).executeTakeFirst()) !== undefined;
}
