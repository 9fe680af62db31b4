import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import type { GivenGrant } from '../../core/events.ts';
import { callerOf } from '../../core/identity/members.ts';
import { type Database, deleteRows } from '../../core/store/database.ts';
import { nameKey } from '../../core/store/names.ts';
import type {} from './tables.ts';

/** A grant's word on one procedure. */
export interface Naming {
  procedureId: string;
  siteId: string;
  name: string;
  agent: Named;
  /** The procedure has not changed since. */
  holds: boolean;
}

/** Makes a grant name these procedures as they are now, and no others. */
export async function nameInGrant(db: Database, { member, agent, site, procedures }: GivenGrant): Promise<void> {
  if (!procedures) return;
  const all = await db.selectFrom('procedures').selectAll().where('siteId', '=', site.id).execute();
  const chosen = procedures.map((given) => {
    const [name = '', version] = given.split('@');
    const found = all.find((row) => row.id === name || row.nameKey === nameKey(name));
    if (!found)
      throw new KeyporterError('not_found', `${site.name} has no procedure "${name}". See \`keyporter procedure ls\`.`);
    if (version !== undefined && version !== `${found.version}`)
      throw new KeyporterError('conflict', `${found.name} has changed meanwhile. Read it again before you grant it.`);
    return found;
  });
  const pair = { agentId: agent.id, siteId: site.id };
  await deleteRows(db, 'grantedProcedures', pair);
  const rows = [...new Set(chosen)].map(({ id, version }) => ({ ...pair, procedureId: id, version }));
  if (rows.length > 0) await db.insertInto('grantedProcedures').values(rows).execute();
  const detail = chosen.map(({ name, version }) => `${name} (version ${version})`).join(', ') || 'none';
  await audit(db, callerOf(member, agent), { action: 'grant.procedures', site, detail });
}

export async function listNamings(db: Database, workspaceId: string): Promise<Naming[]> {
  const rows = await db
    .selectFrom('grantedProcedures as granted')
    .innerJoin('procedures', 'procedures.id', 'procedureId')
    .innerJoin('agents', 'agents.id', 'granted.agentId')
    .select(['procedureId', 'granted.siteId', 'procedures.name', 'granted.agentId', 'agents.name as agentName'])
    .select(['granted.version as named', 'procedures.version'])
    .where('procedures.workspaceId', '=', workspaceId)
    .orderBy('procedures.nameKey')
    .execute();
  return rows.map(({ agentId, agentName, named, version, ...rest }) => ({
    ...rest,
    agent: { id: agentId, name: agentName },
    holds: named === version,
  }));
}
