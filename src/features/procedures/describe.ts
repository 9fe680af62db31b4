import type { Procedure, WholeProcedure } from '../../contract/api/procedures.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import { findSite } from '../../core/sites/sites.ts';
import { findRow } from '../../core/store/database.ts';
import { writesOf } from '../../engines/procedures/writes.ts';
import { listNamings, type Naming } from './granted.ts';
import { openProcedure } from './records.ts';
import type { ProcedureRow, ProcedureStore } from './tables.ts';

export async function describeProcedures(
  store: ProcedureStore,
  member: Member,
  rows: ProcedureRow[],
): Promise<WholeProcedure[]> {
  const namings = await listNamings(store.db, member.workspaceId);
  const described: WholeProcedure[] = [];
  for (const row of rows) described.push(await describe(store, member, row, namings));
  return described;
}

export function inBrief({ document: _, ...procedure }: WholeProcedure): Procedure {
  return procedure;
}

async function describe(
  store: ProcedureStore,
  member: Member,
  row: ProcedureRow,
  all: Naming[],
): Promise<WholeProcedure> {
  const { id, name, agentId, version, updatedAt } = row;
  const site = await findSite(store.db, member, row.siteId);
  const { description, plan } = await openProcedure(store, row);
  const agent = agentId && (await findRow(store.db, 'agents', { id: agentId }));
  const agents = (holds: boolean): Procedure['grantedTo'] =>
    all.filter((naming) => naming.procedureId === id && naming.holds === holds).map((naming) => naming.agent);
  return {
    ...{ id, name, site: { id: site.id, name: site.name }, description, version, updatedAt },
    parameters: plan.parameters,
    writes: writesOf(plan),
    savedBy: agentId ? { id: agentId, name: agent ? agent.name : 'a deleted agent' } : null,
    grantedTo: agents(true),
    waitingAgents: agents(false),
    editable: mayEdit(member, site),
    document: { name, site: site.name, description, ...plan },
  };
}
