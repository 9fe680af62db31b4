import type { Procedure, WholeProcedure } from '../../contract/api/procedures.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import { findSite } from '../../core/sites/sites.ts';
import { findRow } from '../../core/store/database.ts';
import { writesOf } from '../../engines/procedures/writes.ts';
import { listNamings, type Naming } from './granted.ts';
import { openProcedure } from './records.ts';
import type { ProcedureRow, ProcedureStore } from './tables.ts';

type Described = Omit<WholeProcedure, 'yaml'>;

export async function describeProcedures(
  store: ProcedureStore,
  member: Member,
  rows: ProcedureRow[],
): Promise<Described[]> {
  const namings = await listNamings(store.db, member.workspaceId);
  const described: Described[] = [];
  for (const row of rows) described.push(await describe(store, member, row, namings));
  return described;
}

export async function describeProcedure(store: ProcedureStore, member: Member, row: ProcedureRow): Promise<Described> {
  return describe(store, member, row, await listNamings(store.db, member.workspaceId));
}

export function inBrief({ document: _, ...procedure }: Described): Procedure {
  return procedure;
}

async function describe(store: ProcedureStore, member: Member, row: ProcedureRow, all: Naming[]): Promise<Described> {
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
