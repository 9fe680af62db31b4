import { isDeepStrictEqual } from 'node:util';
import { KeyporterError } from '../../contract/errors.ts';
import { type Plan, PROCEDURE_LIMITS } from '../../contract/procedure.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Caller } from '../../core/policy/lease.ts';
import { findSite, type SiteRecord, visibleTo } from '../../core/sites/sites.ts';
import { countRows, type Database, findRow, putRow } from '../../core/store/database.ts';
import { nameKey } from '../../core/store/names.ts';
import type { ProcedureRow, ProcedureStore } from './tables.ts';

export interface Content {
  description: string;
  plan: Plan;
}

export async function openProcedure({ sealer }: ProcedureStore, row: ProcedureRow): Promise<Content> {
  return (await sealer.unseal<Content>('procedures', row)).reveal();
}

/** Adds one, or replaces the one of that name. An agent replaces only its own. Give it a transaction. */
export async function putProcedure(
  store: ProcedureStore,
  caller: Caller,
  site: SiteRecord,
  { name, description, plan }: Content & { name: string },
): Promise<ProcedureRow> {
  const { db, sealer } = store;
  const [siteId, agentId] = [site.id, caller.agent?.id ?? null];
  const before = await findRow(db, 'procedures', { siteId, nameKey: nameKey(name) });
  if (before && agentId && before.agentId !== agentId)
    throw new KeyporterError(
      'name_taken',
      'Someone else has saved a procedure of that name here. Choose another name.',
    );
  if (
    !before &&
    (await countRows(db.selectFrom('procedures').where('siteId', '=', siteId))) >= PROCEDURE_LIMITS.perSite
  )
    throw new KeyporterError(
      'limit_reached',
      `${site.name} has ${PROCEDURE_LIMITS.perSite} procedures. Its owner can delete some with \`keyporter procedure rm\`.`,
    );
  const content = JSON.parse(JSON.stringify({ description, plan })) as Content;
  const isSame = before && isDeepStrictEqual((await openProcedure(store, before)).plan, content.plan);
  const place = { id: before?.id ?? newId('proc'), workspaceId: site.workspaceId };
  const row = {
    ...{ ...place, siteId, name, nameKey: nameKey(name), agentId, updatedAt: timestamp() },
    version: (before?.version ?? 0) + (isSame ? 0 : 1),
    sealed: await sealer.seal('procedures', place, new Secret(content)),
  };
  await putRow(db, 'procedures', row);
  await audit(db, caller, { action: 'procedure.save', site, detail: `${name}, version ${row.version}` });
  return row;
}

/** Those on the sites that a member can see. */
export async function visibleProcedures(db: Database, member: Member, site?: string): Promise<ProcedureRow[]> {
  const sites = db.selectFrom('sites').where(visibleTo(member)).select('sites.id');
  const siteIds = site === undefined ? sites : [(await findSite(db, member, site)).id];
  return db.selectFrom('procedures').selectAll().where('siteId', 'in', siteIds).orderBy('nameKey').execute();
}

export async function findProcedure(
  db: Database,
  member: Member,
  nameOrId: string,
  site?: string,
): Promise<ProcedureRow> {
  const all = await visibleProcedures(db, member, site);
  const [found, ...others] = all.filter((row) => row.id === nameOrId || row.nameKey === nameKey(nameOrId));
  if (!found)
    throw new KeyporterError('not_found', `There is no procedure "${nameOrId}". See \`keyporter procedure ls\`.`);
  if (others.length > 0)
    throw new KeyporterError('site_ambiguous', `Several sites have a procedure "${nameOrId}". Give its id.`);
  return found;
}
