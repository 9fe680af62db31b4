import type { Grant, GrantInput } from '../contract/api/agents.ts';
import type { Named } from '../contract/api/route.ts';
import { KeyporterError } from '../contract/errors.ts';
import { timestamp } from '../contract/time.ts';
import type { GrantTerms } from '../policy/lease.ts';
import { parsePathLimit } from '../policy/paths.ts';
import type { Database } from '../store/database.ts';
import { flag, type GrantRow } from '../store/tables.ts';
import type { Member } from './members.ts';
import { visibleTo } from './sites.ts';

export type GrantColumns = Pick<GrantRow, keyof GrantTerms>;
export const GRANT_COLUMNS = ['access', 'enabled', 'confirmed', 'paths', 'grants.expiresAt'] as const;

export function readGrant({ access, enabled, confirmed, paths, expiresAt }: GrantColumns): GrantTerms {
  return { access, enabled: enabled === 1, confirmed: confirmed === 1, paths: JSON.parse(paths), expiresAt };
}

/** Makes a grant or changes it. What the input leaves out stays, so switching one back on never widens it. */
export async function putGrant(db: Database, agent: Named, site: Named, input: GrantInput): Promise<Grant> {
  const change = {
    confirmed: flag(true),
    ...(input.access && { access: input.access }),
    ...(input.enabled !== undefined && { enabled: flag(input.enabled) }),
    ...(input.paths && { paths: JSON.stringify(input.paths.map(parsePathLimit)) }),
    ...(input.expiresAt !== undefined && { expiresAt: input.expiresAt }),
  };
  const row = await db
    .insertInto('grants')
    .values({
      agentId: agent.id,
      siteId: site.id,
      access: 'read',
      enabled: 1,
      paths: '[]',
      createdAt: timestamp(),
      ...change,
    })
    .onConflict((conflict) => conflict.columns(['agentId', 'siteId']).doUpdateSet(change))
    .returningAll()
    .executeTakeFirstOrThrow();
  return { agent: { id: agent.id, name: agent.name }, site: { id: site.id, name: site.name }, ...readGrant(row) };
}

export async function removeGrant(db: Database, agent: Named, site: Named): Promise<void> {
  const { numDeletedRows } = await db
    .deleteFrom('grants')
    .where('agentId', '=', agent.id)
    .where('siteId', '=', site.id)
    .executeTakeFirst();
  if (numDeletedRows > 0n) return;
  throw new KeyporterError('not_found', `${agent.name} has no grant for ${site.name}. See \`keyporter grant ls\`.`);
}

/** Grants on the sites that the member can see. */
export async function listGrants(
  db: Database,
  member: Member,
  only: { agentId?: string | undefined; siteId?: string | undefined },
): Promise<Grant[]> {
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
