import type { SelectQueryBuilder } from 'kysely';
import { timestamp } from '../contract/time.ts';
import { entriesCovering, insideBoundary } from '../policy/boundary.ts';
import type { Caller, GrantTerms } from '../policy/lease.ts';
import type { Database } from '../store/database.ts';
import type { SiteRow, Tables } from '../store/tables.ts';
import { GRANT_COLUMNS, type GrantColumns, readGrant } from './grants.ts';
import { nameKey } from './names.ts';
import { readSite, type SiteRecord } from './sites.ts';

/** A site together with one caller's grant for it. */
export interface SiteStanding {
  site: SiteRecord;
  grant: GrantTerms | null;
}

type Query = SelectQueryBuilder<Tables, 'sites' | 'grants', SiteRow & Partial<GrantColumns>>;

/** The caller's sites with this id, or else with this name. */
export async function standingsByName(db: Database, caller: Caller, nameOrId: string): Promise<SiteStanding[]> {
  const byId = await read(sitesOf(db, caller).where('sites.id', '=', nameOrId));
  return byId.length > 0 ? byId : read(sitesOf(db, caller).where('nameKey', '=', nameKey(nameOrId)));
}

/** The caller's sites whose boundary covers the URL. */
export async function standingsByUrl(db: Database, caller: Caller, url: URL): Promise<SiteStanding[]> {
  const found = await read(sitesOf(db, caller).where('sites.id', 'in', siteIdsCovering(db, caller, url)));
  return found.filter(({ site }) => insideBoundary(site.domains, url));
}

/** Whether the URL belongs to a site that the principal could see, granted or not. */
export async function isKnownUrl(db: Database, caller: Caller, url: URL): Promise<boolean> {
  const found = await read(
    seenBy(db, caller)
      .where('sites.id', 'in', siteIdsCovering(db, caller, url))
      .limit(20),
  );
  return found.some(({ site }) => insideBoundary(site.domains, url));
}

/** An agent's sites whose grant is in force, by name. */
export function usableStandings(db: Database, caller: Caller, limit: number): Promise<SiteStanding[]> {
  return read(inForce(sitesOf(db, caller)).orderBy('nameKey').limit(limit));
}

/** Whether an agent has any grant in force on a site that may use the browser. */
export async function mayBrowse(db: Database, caller: Caller): Promise<boolean> {
  return (await read(inForce(sitesOf(db, caller)).where('engine', '!=', 'basic').limit(1))).length > 0;
}

function inForce(query: Query): Query {
  return query
    .where('enabled', '=', 1)
    .where('confirmed', '=', 1)
    .where((eb) => eb('grants.expiresAt', 'is', null).or('grants.expiresAt', '>', timestamp()));
}

/** An agent's sites are those granted to it. A member's are those that they can see. */
function sitesOf(db: Database, caller: Caller): Query {
  if (!caller.agent) return seenBy(db, caller);
  return db
    .selectFrom('sites')
    .innerJoin('grants', 'grants.siteId', 'sites.id')
    .where('grants.agentId', '=', caller.agent.id)
    .selectAll('sites')
    .select(GRANT_COLUMNS);
}

function seenBy(db: Database, { workspaceId, memberId }: Caller): Query {
  return db
    .selectFrom('sites')
    .where('sites.workspaceId', '=', workspaceId)
    .where((eb) => eb('shared', '=', 1).or('creatorId', '=', memberId ?? ''))
    .selectAll('sites');
}

function siteIdsCovering(
  db: Database,
  caller: Caller,
  url: URL,
): SelectQueryBuilder<Tables, 'siteHosts', { siteId: string }> {
  return db
    .selectFrom('siteHosts')
    .select('siteId')
    .where('siteHosts.workspaceId', '=', caller.workspaceId)
    .where('host', 'in', entriesCovering(url));
}

async function read(query: Query): Promise<SiteStanding[]> {
  return (await query.execute()).map((row) => ({
    site: readSite(row),
    grant: row.access ? readGrant(row as GrantColumns) : null,
  }));
}
