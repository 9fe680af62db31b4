import { type RawBuilder, type SelectQueryBuilder, sql } from 'kysely';
import { timestamp } from '../../contract/time.ts';
import { entriesCovering, insideBoundary } from '../policy/boundary.ts';
import type { Caller, Standing } from '../policy/lease.ts';
import { GRANT_COLUMNS, type GrantColumns, readGrant } from '../sites/grants.ts';
import { readSite, type SiteRecord } from '../sites/sites.ts';
import type { Database } from '../store/database.ts';
import { nameKey } from '../store/names.ts';
import type { SiteRow, Tables } from '../store/tables.ts';

/** A site together with one caller's grant for it. */
export interface SiteStanding extends Standing {
  site: SiteRecord;
}

type Query = SelectQueryBuilder<Tables, 'sites' | 'grants', SiteRow & Partial<GrantColumns> & { unlisted?: number }>;

const LISTED = sql<boolean>`exists (
  select 1 from connections where connections."agentId" = grants."agentId" and connections."siteId" = grants."siteId"
)`;

/** While the agent's mode is not off, a member's conversations count the sites that they allowed there as listed. */
function listedFor({ conversation, memberId, workspaceId }: Caller): RawBuilder<boolean> {
  if (!conversation || !memberId) return LISTED;
  return sql`(${LISTED} or exists (
    select 1 from "conversationSites" as allowed join "websiteModes" as modes on modes.id = allowed."agentId"
    where allowed."agentId" = grants."agentId" and allowed."siteId" = grants."siteId"
      and allowed."memberId" = ${memberId} and modes.mode <> 'off'
      and exists (select 1 from "websiteSwitches" as switches where switches.id in (modes.id, ${workspaceId}))
  ))`;
}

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
  return read(inForce(db, caller).orderBy('nameKey').limit(limit));
}

/** The sites that an agent both lists and is granted, whether or not the grant is in force. */
export function listedStandings(db: Database, caller: Caller, limit: number): Promise<SiteStanding[]> {
  return read(sitesOf(db, caller).where(LISTED).orderBy('nameKey').limit(limit));
}

/** Whether an agent has any grant in force on a site that may use the browser. */
export async function mayBrowse(db: Database, caller: Caller): Promise<boolean> {
  return (await read(inForce(db, caller).where('engine', '!=', 'basic').limit(1))).length > 0;
}

function inForce(db: Database, caller: Caller): Query {
  const granted = sitesOf(db, caller);
  return (caller.builtIn ? granted.where(listedFor(caller)) : granted)
    .where('enabled', '=', 1)
    .where('confirmed', '=', 1)
    .where((eb) => eb('grants.expiresAt', 'is', null).or('grants.expiresAt', '>', timestamp()));
}

/** An agent's sites are those granted to it. A member's are those that they can see. */
function sitesOf(db: Database, caller: Caller): Query {
  const { agent, persona } = caller;
  if (!agent) return seenBy(db, caller);
  let query = db
    .selectFrom('grants')
    .innerJoin('sites', 'sites.id', 'grants.siteId')
    .where('grants.agentId', '=', agent.id)
    .where(isLentTo(caller))
    // That a member has added a site in a conversation is their own business.
    .where((eb) => eb('sites.conversationId', 'is', null).or('sites.creatorId', '=', caller.memberId ?? ''))
    .selectAll('sites')
    .select(GRANT_COLUMNS);
  if (persona) query = query.where('sites.id', 'in', persona.siteIds);
  return caller.builtIn
    ? query.select(sql<number>`case when ${listedFor(caller)} then 0 else 1 end`.as('unlisted'))
    : query;
}

/** The gateway grants sites to a member's agent for personas by itself, so nobody else may get at them through it. */
function isLentTo({ persona, memberId }: Caller): RawBuilder<boolean> {
  const player = (persona && memberId) || '';
  return sql`not exists (select 1 from definitions where definitions.id = grants."agentId" and "playsFor" <> ${player})`;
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
    unlisted: row.unlisted === 1,
  }));
}
