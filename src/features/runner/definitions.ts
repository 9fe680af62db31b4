import type { Definition, RunLimits } from '../../contract/api/definitions.ts';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { grantState } from '../../contract/grant-state.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import { listGrants } from '../../core/sites/grants.ts';
import { visibleTo } from '../../core/sites/sites.ts';
import { type Database, findRow, insertIfNew } from '../../core/store/database.ts';
import { listNamed } from '../../core/store/names.ts';
import type { AgentRow, GrantRow } from '../../core/store/tables.ts';
import { chooseModel } from './endpoints.ts';
import type { DefinitionRow, McpServerRow } from './tables.ts';

export type DefinitionRecord = Omit<DefinitionRow, 'limits'> & { limits: RunLimits; mcpServers: McpServerRow[] };

export interface Describing {
  db: Database;
  /** The sites that an agent may open for a member, though its definition does not list them. */
  alsoListed(db: Database, member: Member, agent: Named): Promise<Named[]>;
}

/** A built-in agent opens only the sites that its definition lists. */
export async function listedIn(db: Database, agentId: string): Promise<string[]> {
  const rows = await db.selectFrom('connections').select('siteId').where('agentId', '=', agentId).execute();
  return rows.map(({ siteId }) => siteId);
}

export async function readDefinition(db: Database, agentId: string): Promise<DefinitionRecord | undefined> {
  const row = await findRow(db, 'definitions', { id: agentId });
  if (!row) return undefined;
  const mcpServers = await db
    .selectFrom('mcpServers')
    .innerJoin('agentMcpServers', 'serverId', 'id')
    .selectAll('mcpServers')
    .where('agentId', '=', agentId)
    .orderBy('nameKey')
    .execute();
  return { ...row, limits: JSON.parse(row.limits), mcpServers };
}

export async function findDefinition(db: Database, agent: Named): Promise<DefinitionRecord> {
  const definition = await readDefinition(db, agent.id);
  if (definition) return definition;
  throw new KeyporterError(
    'not_found',
    `${agent.name} has no definition, so Keyporter cannot run it. Give it one with \`keyporter agent apply FILE\`.`,
  );
}

/** The listed sites that the member can see. The others do not exist for them. */
export async function listConnections(db: Database, member: Member, agent: Named): Promise<Definition['connections']> {
  const rows = await db
    .selectFrom('sites')
    .where(visibleTo(member))
    .innerJoin('connections', 'connections.siteId', 'sites.id')
    .leftJoin('grants', (join) => join.onRef('grants.siteId', '=', 'sites.id').on('grants.agentId', '=', agent.id))
    .select(['sites.id', 'name', 'access', 'enabled', 'confirmed', 'grants.expiresAt'])
    .where('connections.agentId', '=', agent.id)
    .orderBy('nameKey')
    .execute();
  return rows.map(({ id, name, ...grant }) => ({ site: { id, name }, grant: stateOf(grant) }));
}

/** Lists a site for an agent. That grants nothing. */
export async function addConnection(db: Database, agent: { id: string }, site: { id: string }): Promise<void> {
  await insertIfNew(db, 'connections', { agentId: agent.id, siteId: site.id });
}

export async function describeDefinition(
  { db, alsoListed }: Describing,
  member: Member,
  agent: AgentRow,
): Promise<Definition> {
  const { instructions, model, limits, mcpServers, playsFor, updatedAt } = await findDefinition(db, agent);
  const chosen = chooseModel(await listNamed(db, 'modelProviders', member.workspaceId), model);
  const connections = await listConnections(db, member, agent);
  const others = await alsoListed(db, member, agent);
  const listedIds = new Set([...connections.map(({ site }) => site), ...others].map(({ id }) => id));
  const granted = await listGrants(db, member, { agentId: agent.id });
  return {
    agent: { id: agent.id, name: agent.name },
    instructions,
    model,
    modelProblem: chosen instanceof KeyporterError ? chosen.message : null,
    limits,
    connections,
    unlisted: granted.map(({ site }) => site).filter(({ id }) => !listedIds.has(id)),
    mcpServers: mcpServers.map(({ id, name }) => ({ id, name })),
    editable: mayEdit(member, agent) && (playsFor ?? member.id) === member.id,
    updatedAt,
  };
}

/** The agents that can be given a task. Those that the gateway made for playing personas are left out. */
export async function listDefinitions(parts: Describing, member: Member): Promise<Definition[]> {
  const agents = await parts.db
    .selectFrom('agents')
    .innerJoin('definitions', 'definitions.id', 'agents.id')
    .selectAll('agents')
    .where('agents.workspaceId', '=', member.workspaceId)
    .where('playsFor', 'is', null)
    .orderBy('nameKey')
    .execute();
  return Promise.all(agents.map((agent) => describeDefinition(parts, member, agent)));
}

type GrantIfAny = { [Key in 'access' | 'enabled' | 'confirmed' | 'expiresAt']: GrantRow[Key] | null };

function stateOf({ access, enabled, confirmed, expiresAt }: GrantIfAny): Definition['connections'][number]['grant'] {
  if (access === null) return 'missing';
  const state = grantState({ enabled: enabled === 1, confirmed: confirmed === 1, expiresAt });
  return state === 'on' ? access : state;
}
