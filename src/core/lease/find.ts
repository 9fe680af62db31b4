import type { SelectQueryBuilder } from 'kysely';
import { timestamp } from '../../contract/stamps.ts';
import { entriesCovering, insideBoundary } from '../policy/boundary.ts';
import type { Caller, Narrower, ScopedCaller, Terms } from '../policy/lease.ts';
import { narrowest } from '../policy/scope.ts';
import { GRANT_COLUMNS, type GrantColumns, readGrant } from '../sites/grants.ts';
import { readSite, type SiteRecord, visibleTo } from '../sites/sites.ts';
import { type Database, idList } from '../store/database.ts';
import { nameKey } from '../store/names.ts';
import type { GrantRow, SiteRow, Tables } from '../store/tables.ts';

export interface SiteWithGrant extends Terms {
  site: SiteRecord;
  /** See `GrantRow`. */
  calledAt?: string | null | undefined;
}

type Query = SelectQueryBuilder<
  Tables,
  'sites' | 'grants',
  SiteRow & Partial<GrantColumns & Pick<GrantRow, 'calledAt'>>
>;

/** Works out the caller's scope for one call. */
export async function withScope({ narrowers }: { narrowers: Narrower[] }, caller: Caller): Promise<ScopedCaller> {
  const all = caller.narrow ? [caller.narrow, ...narrowers] : narrowers;
  return { ...caller, scope: narrowest(await Promise.all(all.map((narrow) => narrow(caller)))) };
}

/** The caller's sites with this id, or else with this name. */
export async function sitesByName(db: Database, caller: ScopedCaller, nameOrId: string): Promise<SiteWithGrant[]> {
  const byId = await read(caller, sitesOf(db, caller).where('sites.id', '=', nameOrId));
  return byId.length > 0
    ? byId
    : read(caller, known(sitesOf(db, caller), caller).where('nameKey', '=', nameKey(nameOrId)));
}

/** The caller's sites whose boundary covers the URL. */
export async function sitesByUrl(db: Database, caller: ScopedCaller, url: URL): Promise<SiteWithGrant[]> {
  const hosts = db.selectFrom('siteHosts').select('siteId').where('siteHosts.workspaceId', '=', caller.workspaceId);
  const covering = hosts.where('host', 'in', entriesCovering(url));
  const found = await read(caller, sitesOf(db, caller).where('sites.id', 'in', covering));
  return found.filter(({ site }) => insideBoundary(site.domains, url));
}

/** An agent's sites that its scope lists, by name, whether or not the grant is in force. */
export function listedSites(db: Database, caller: ScopedCaller, limit: number): Promise<SiteWithGrant[]> {
  return read(caller, among(sitesOf(db, caller), caller.scope.listed).orderBy('nameKey').limit(limit));
}

/** Those of them whose grant is in force, and that the caller may know of. */
export function usableSites(db: Database, caller: ScopedCaller, limit: number): Promise<SiteWithGrant[]> {
  return read(caller, known(inForce(db, caller), caller).orderBy('nameKey').limit(limit));
}

/** The engines of the sites on which an agent has a grant in force. */
export async function usableEngines(db: Database, caller: ScopedCaller): Promise<string[]> {
  return (await inForce(db, caller).clearSelect().select('engine').distinct().execute()).map(({ engine }) => engine);
}

function inForce(db: Database, caller: ScopedCaller): Query {
  return among(sitesOf(db, caller), caller.scope.listed)
    .where('enabled', '=', 1)
    .where('confirmed', '=', 1)
    .where((eb) => eb('grants.expiresAt', 'is', null).or('grants.expiresAt', '>', timestamp()));
}

/** An agent's sites are those granted to it. A member's are those that they can see. */
function sitesOf(db: Database, caller: ScopedCaller): Query {
  const { agent, memberId, scope } = caller;
  if (!agent) return known(among(db.selectFrom('sites').selectAll('sites'), scope.sites), caller);
  const granted = db
    .selectFrom('grants')
    .innerJoin('sites', 'sites.id', 'grants.siteId')
    .where('grants.agentId', '=', agent.id)
    .where((eb) => eb('sites.addedIn', 'is', null).or('sites.creatorId', '=', memberId ?? ''))
    .selectAll('sites')
    .select([...GRANT_COLUMNS, 'calledAt']);
  return among(granted, scope.sites);
}

function among(query: Query, ids: readonly string[] | undefined): Query {
  return ids ? query.where('sites.id', 'in', idList(ids)) : query;
}

function known(query: Query, { memberId, workspaceId }: Caller): Query {
  return query.where(visibleTo({ id: memberId ?? '', workspaceId }));
}

/** Another member's private site serves, signed out, an address that the caller brings. No message can name it. */
function veiled(row: SiteRow): SiteRecord {
  return { ...readSite(row), name: 'a private site', url: `${new URL(row.url).origin}/`, veiledName: row.name };
}

async function read({ memberId }: Caller, query: Query): Promise<SiteWithGrant[]> {
  return (await query.execute()).map((row) => ({
    site: row.shared || row.creatorId === memberId ? readSite(row) : veiled(row),
    grant: row.access ? readGrant(row as GrantColumns) : null,
    calledAt: row.calledAt,
  }));
}
