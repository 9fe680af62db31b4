import type { procedureRoutes, WholeProcedure } from '../../contract/api/procedures.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf } from '../../core/identity/members.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import { deleteRows } from '../../core/store/database.ts';
import { checkPlan } from '../../engines/procedures/check-plan.ts';
import { atomic, type Handlers } from '../handler.ts';
import { describeProcedures, inBrief } from './describe.ts';
import { findProcedure, putProcedure, visibleProcedures } from './records.ts';
import type { ProcedureStore } from './tables.ts';

export const procedureHandlers: Handlers<typeof procedureRoutes, ProcedureStore> = {
  'GET /api/v1/procedures': async ({ member, query }, store) =>
    (await describeProcedures(store, member, await visibleProcedures(store.db, member, query.site))).map(inBrief),

  'PUT /api/v1/procedures': atomic(async ({ member, body: { name, site: siteName, description, ...plan } }, store) => {
    const site = await findEditableSite(store.db, member, siteName);
    checkPlan(plan);
    const row = await putProcedure(store, callerOf(member), site, { name, description, plan });
    return inBrief((await describeProcedures(store, member, [row]))[0] as WholeProcedure);
  }),

  'GET /api/v1/procedures/{id}': async ({ member, params, query }, store) => {
    const row = await findProcedure(store.db, member, params.id, query.site);
    return (await describeProcedures(store, member, [row]))[0] as WholeProcedure;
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
