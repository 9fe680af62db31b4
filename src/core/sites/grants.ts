import type { Grant, GrantInput } from '../../contract/api/agents.ts';
import type { Named } from '../../contract/api/route.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../audit/audit.ts';
import { callerOf, type Member } from '../identity/members.ts';
import type { GrantTerms } from '../policy/lease.ts';
import { parsePathLimits } from '../policy/paths.ts';
import { atomically, type Database, deleteRows, findRow, updateRows } from '../store/database.ts';
import { flag, type GrantRow } from '../store/tables.ts';
import { type SiteRecord, visibleTo } from './sites.ts';

export type GrantColumns = Pick<GrantRow, keyof GrantTerms>;
export type StoredGrant = GrantTerms & Pick<Grant, 'agent' | 'site'>;
type LastCall = Pick<GrantRow, 'calledAt' | 'refusal' | 'refusedAt'>;

export const GRANT_COLUMNS = [
  'access',
  'enabled',
  'confirmed',
  'paths',
  'showCredentials',
  'grants.expiresAt',
] as const;

export function readGrant({ access, enabled, confirmed, paths, showCredentials, expiresAt }: GrantColumns): GrantTerms {
  const flags = { enabled: enabled === 1, confirmed: confirmed === 1, showCredentials: showCredentials === 1 };
  return { access, ...flags, paths: JSON.parse(paths), expiresAt };
}

/** Makes a grant or changes it. What the input leaves out stays, so switching one back on never widens it. */
export function putGrant(
  db: Database,
  member: Member,
  agent: Named,
  site: SiteRecord,
  input: GrantInput,
): Promise<StoredGrant> {
  const change = {
    confirmed: flag(true),
    ...(input.access && { access: input.access }),
    ...(input.enabled !== undefined && { enabled: flag(input.enabled) }),
    ...(input.showCredentials !== undefined && { showCredentials: flag(input.showCredentials) }),
    ...(input.paths && { paths: JSON.stringify(input.paths.flatMap(parsePathLimits)) }),
    ...(input.expiresAt !== undefined && { expiresAt: input.expiresAt }),
  };
  const fresh = { access: 'read', enabled: 1, paths: '[]', showCredentials: 0, createdAt: timestamp() } as const;
  return atomically(db, async (tx) => {
    const row = await tx
      .insertInto('grants')
      .values({ agentId: agent.id, siteId: site.id, ...fresh, ...change })
      .onConflict((conflict) => conflict.columns(['agentId', 'siteId']).doUpdateSet(change))
      .returningAll()
      .executeTakeFirstOrThrow();
    const terms = readGrant(row);
    await audit(tx, callerOf(member, agent), { action: 'grant.set', site, detail: summarise(terms) });
    return { agent: { id: agent.id, name: agent.name }, site: { id: site.id, name: site.name }, ...terms };
  });
}

export function removeGrant(db: Database, member: Member, agent: Named, site: SiteRecord): Promise<void> {
  return atomically(db, async (tx) => {
    await deleteRows(tx, 'grants', { agentId: agent.id, siteId: site.id });
    await audit(tx, callerOf(member, agent), { action: 'grant.remove', site });
  });
}

/** Grants on the sites that the member can see. */
export async function listGrants(
  db: Database,
  member: Member,
  only: { agentId?: string | undefined; siteId?: string | undefined },
): Promise<StoredGrant[]> {
  let query = db
    .selectFrom('sites')
    .where(visibleTo(member))
    .innerJoin('grants', 'grants.siteId', 'sites.id')
    .innerJoin('agents', 'agents.id', 'grants.agentId')
    .select([...GRANT_COLUMNS, 'agentId', 'siteId', 'agents.name as agentName', 'sites.name as siteName'])
    .orderBy('agents.nameKey')
    .orderBy('sites.nameKey');
  if (only.agentId) query = query.where('agentId', '=', only.agentId);
  if (only.siteId) query = query.where('siteId', '=', only.siteId);
  return (await query.execute()).map((row) => ({
    agent: { id: row.agentId, name: row.agentName },
    site: { id: row.siteId, name: row.siteName },
    ...readGrant(row),
  }));
}

export function findGrant(db: Database, agentId: string, siteId: string): Promise<GrantRow | undefined> {
  return findRow(db, 'grants', { agentId, siteId });
}

export async function updateLastCall(
  db: Database,
  agentId: string,
  siteId: string,
  call: Partial<LastCall>,
): Promise<void> {
  await updateRows(db, 'grants', { agentId, siteId }, call);
}

function summarise({ enabled, access, paths, showCredentials, expiresAt }: GrantTerms): string {
  const extras = [showCredentials && 'showing credentials', expiresAt && `until ${expiresAt}`];
  return [enabled ? access : 'off', ...paths, ...extras.filter(Boolean)].join(' ');
}
