import type { AccessRequest } from '../../contract/api/requests.ts';
import type { Named } from '../../contract/api/route.ts';
import { grantState } from '../../contract/grant-state.ts';
import { timestamp } from '../../contract/stamps.ts';
import { type GrantTerms, judgeLease } from '../../core/policy/lease.ts';
import { findGrant, readGrant } from '../../core/sites/grants.ts';
import { type SiteRecord, siteById } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { closeRequest } from './records.ts';
import { siteAt } from './site-at.ts';
import type { RequestParts, RequestRow } from './tables.ts';

type Listing = Pick<RequestParts, 'db' | 'listedIn'>;

/** The member may have added the site, with a login, since it was asked for. Allowing it then opens that one. */
export async function siteOf(db: Database, request: RequestRow, agent: Named | null): Promise<SiteRecord | undefined> {
  const { workspaceId, memberId, siteId, origin } = request;
  if (siteId !== null) return siteById(db, siteId);
  return (await siteAt(db, { workspaceId, memberId, agent, runId: null, scope: {} }, new URL(origin)))?.site;
}

/** The agent's grant for a request's site as it is now, and what a call of the agent would still be refused for. */
export async function standingOf(
  { db, listedIn }: Listing,
  { workspaceId, memberId, conversationId, status }: RequestRow,
  agent: Named | null,
  site: SiteRecord | undefined,
): Promise<Pick<AccessRequest, 'grant' | 'stillRefused'>> {
  if (!agent || !site) return { grant: null, stillRefused: null };
  const row = await findGrant(db, agent.id, site.id);
  const grant = row ? readGrant(row) : null;
  const listed = conversationId === null ? undefined : await listedIn(db, conversationId);
  const caller = { workspaceId, memberId, agent, runId: null, scope: { listed } };
  const refusal = status === 'done' ? judgeLease(caller, { site, grant }, undefined, timestamp()) : undefined;
  return {
    grant: grant && shown(grant),
    stillRefused: refusal ? { code: refusal.code, detail: refusal.message } : null,
  };
}

function shown(grant: GrantTerms): AccessRequest['grant'] {
  const { access, paths, showCredentials, expiresAt } = grant;
  return { access, paths, showCredentials, expiresAt, state: grantState(grant) };
}

/** Closes an agent's requests for sites that it has been given in some other way. */
export async function closeGranted({ db, listedIn }: Listing, agent: Named): Promise<void> {
  const open = db.selectFrom('requests').where((eb) => eb.and({ agentId: agent.id, kind: 'site', status: 'open' }));
  for (const request of await open.selectAll().execute()) {
    const site = await siteOf(db, request, agent);
    const grant = site && (await findGrant(db, agent.id, site.id));
    if (!site || !grant || grantState(readGrant(grant)) !== 'on') continue;
    const listed = request.conversationId === null ? undefined : await listedIn(db, request.conversationId);
    if (listed?.includes(site.id) ?? true) await closeRequest(db, { ...request, siteId: site.id }, 'done');
  }
}
