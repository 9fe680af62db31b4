import { ensureStillValid } from '../../core/lease/lease.ts';
import { idList } from '../../core/store/database.ts';
import { nameKey } from '../../core/store/names.ts';
import type { ProcedureShelf } from '../../tools/tool.ts';
import type { FeatureCore } from '../feature.ts';
import { inTransaction } from '../handler.ts';
import { listNamings } from './granted.ts';
import { openProcedure, putProcedure } from './records.ts';

/** The procedures, as tools use them. */
export function shelfOf(core: FeatureCore<'procedures'>): ProcedureShelf {
  return {
    async list(agentId, siteIds, name) {
      const rows = await core.db
        .selectFrom('procedures')
        .leftJoin('grantedProcedures as granted', (join) =>
          join.onRef('procedureId', '=', 'procedures.id').on('granted.agentId', '=', agentId),
        )
        .selectAll('procedures')
        .select('granted.version as named')
        .where('procedures.siteId', 'in', idList(siteIds))
        .$if(name !== undefined, (query) => query.where('nameKey', '=', nameKey(name ?? '')))
        .orderBy('nameKey')
        .execute();
      return Promise.all(
        rows.map(async (row) => {
          const { id, siteId, version, named } = row;
          return {
            id,
            siteId,
            name: row.name,
            version,
            isGranted: named === version,
            ...(await openProcedure(core, row)),
          };
        }),
      );
    },

    async save(lease, procedure) {
      await ensureStillValid(core, lease);
      return inTransaction(core, async (store) => {
        const { id, workspaceId } = await putProcedure(store, lease.caller, lease.site, procedure);
        const namings = await listNamings(store.db, workspaceId);
        return namings.filter(({ procedureId, holds }) => procedureId === id && !holds).map(({ agent }) => agent.name);
      });
    },
  };
}
