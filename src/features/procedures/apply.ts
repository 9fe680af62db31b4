import type { Procedure, ProcedureDocument } from '../../contract/api/procedures.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { findEditableSite } from '../../core/sites/sites.ts';
import { checkPlan } from '../../engines/procedures/check-plan.ts';
import { inTransaction } from '../handler.ts';
import { describeProcedure, inBrief } from './describe.ts';
import { putProcedure } from './records.ts';
import type { ProcedureStore } from './tables.ts';

/** Stores a procedure that a person has written or recorded. */
export function applyProcedure(
  parts: ProcedureStore,
  member: Member,
  { name, site: siteName, description, ...plan }: ProcedureDocument,
): Promise<Procedure> {
  return inTransaction(parts, async (store) => {
    const site = await findEditableSite(store.db, member, siteName);
    checkPlan(plan);
    const row = await putProcedure(store, callerOf(member), site, { name, description, plan });
    return inBrief(await describeProcedure(store, member, row));
  });
}
