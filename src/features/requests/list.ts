import type { AccessRequest, RequestFilter } from '../../contract/api/requests.ts';
import type { Member } from '../../core/identity/members.ts';
import { defaultBoundary } from '../../core/policy/boundary.ts';
import { findRow } from '../../core/store/database.ts';
import { describeConfirmation } from './confirmation.ts';
import { siteOf, standingOf } from './granted.ts';
import { holdsSecrets } from './holds-secrets.ts';
import { numberOf } from './push-number.ts';
import { editableSites, isSignInKind, settle } from './records.ts';
import { mayReopen } from './reopen.ts';
import { describeWrite } from './shown-write.ts';
import type { RequestParts, RequestRow } from './tables.ts';

/** The requests for one member, newest first. */
export async function listRequests(
  parts: RequestParts,
  member: Member,
  filter: RequestFilter,
): Promise<AccessRequest[]> {
  const { db } = parts;
  let query = db.selectFrom('requests').selectAll().where('memberId', '=', member.id);
  // An admin who is one no longer does not see the writes that were put before them.
  query = query.where((eb) => eb('kind', '!=', 'write').or('siteId', 'in', editableSites(db, member)));
  if (!filter.all) query = query.where('status', '=', 'open');
  if (filter.site) query = query.where('siteId', '=', filter.site);
  if (filter.run) query = query.where('runId', '=', filter.run);
  const rows = await query.orderBy('createdAt', 'desc').limit(filter.limit).execute();
  const settled = await Promise.all(rows.map((row) => settle(db, row)));
  const wanted = settled.filter(({ status }) => filter.all || status === 'open');
  return Promise.all(wanted.map((row) => describeRequest(parts, row)));
}

export async function describeRequest(parts: RequestParts, request: RequestRow): Promise<AccessRequest> {
  const { db, isHeld } = parts;
  const { id, kind, status, reason, cause, runId, memberId, createdAt, expiresAt } = request;
  const url = new URL(request.origin);
  const row = request.agentId === null ? undefined : await findRow(db, 'agents', { id: request.agentId });
  const agent = row ? { id: row.id, name: row.name } : null;
  const site = await siteOf(db, request, agent);
  const waiting = site !== undefined && status === 'open' && isSignInKind(kind);
  return {
    ...{ id, kind, status, reason, cause, runId, createdAt, expiresAt },
    reopenable: mayReopen(request),
    host: url.host,
    domains: site?.domains ?? defaultBoundary(url),
    agent,
    site: site
      ? { id: site.id, name: site.name, shared: site.shared, signedIn: await holdsSecrets(db, site.id) }
      : null,
    ...(await standingOf(parts, request, agent, site)),
    held: waiting && (await isHeld(db, { siteId: site.id, memberId })),
    number: await numberOf(parts, request),
    access: kind === 'act' ? (request.access ?? 'act') : null,
    write: kind === 'write' ? await describeWrite(parts, request) : null,
    confirmation: kind === 'confirm' ? await describeConfirmation(parts, request) : null,
  };
}
