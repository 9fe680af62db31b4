import type { procedureRoutes } from '../../contract/api/procedures.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf } from '../../core/identity/members.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import { deleteRows } from '../../core/store/database.ts';
import type { Handlers } from '../handler.ts';
import { applyProcedure } from './apply.ts';
import { describeProcedure, describeProcedures, inBrief } from './describe.ts';
import { findProcedure, visibleProcedures } from './records.ts';
import type { ProcedureStore } from './tables.ts';

export const procedureHandlers: Handlers<typeof procedureRoutes, ProcedureStore> = {
  'GET /api/v1/procedures': async ({ member, query }, store) =>
    (await describeProcedures(store, member, await visibleProcedures(store.db, member, query.site))).map(inBrief),

  'PUT /api/v1/procedures': ({ member, body }, store) => applyProcedure(store, member, body),

  'POST /api/v1/procedure-files': async ({ member, body }, store) =>
    applyProcedure(store, member, (await import('./procedure-file.ts')).parseProcedureFile(body).input),

  'GET /api/v1/procedures/{id}': async ({ member, params, query }, store) => {
    const procedure = await describeProcedure(
      store,
      member,
      await findProcedure(store.db, member, params.id, query.site),
    );
    return { ...procedure, yaml: (await import('./procedure-file.ts')).writeProcedureFile(procedure.document) };
  },

  'DELETE /api/v1/procedures/{id}': async ({ member, params }, { db }) => {
    const procedure = await findProcedure(db, member, params.id);
    const site = await findEditableSite(db, member, procedure.siteId);
    return {
      subjects: [['procedures', { ...procedure, site }]],
      because: 'a procedure was deleted',
      async run() {
        await deleteRows(db, 'procedures', { id: procedure.id });
        await audit(db, callerOf(member), { action: 'procedure.remove', site, detail: procedure.name });
      },
    };
  },
};
