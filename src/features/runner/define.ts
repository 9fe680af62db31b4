import { isDeepStrictEqual } from 'node:util';
import type { AppliedDefinition, DefinitionInput } from '../../contract/api/definitions.ts';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Core } from '../../core/core.ts';
import { addAgent, findEditableAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { removeGrant } from '../../core/sites/grants.ts';
import { findSite } from '../../core/sites/sites.ts';
import { type Database, deleteRows, findRow, insertRow, putRow, updateRows } from '../../core/store/database.ts';
import { ensureNameFree, nameKey } from '../../core/store/names.ts';
import type { AgentRow } from '../../core/store/tables.ts';
import type { Locate } from '../yaml-file.ts';
import { addConnection, describeDefinition, listConnections, readDefinition } from './definitions.ts';
import { findEndpoint } from './endpoints.ts';
import type { RunnerParts } from './parts.ts';

export interface DefineOptions {
  /** By default the agent that the definition names, which is added if there is none. */
  agent?: AgentRow;
  locate?: Locate;
}

/** Saves a definition, in the caller's transaction. The caller has checked that the editor may edit `options.agent`. */
export async function defineAgent(
  parts: RunnerParts,
  editor: Member,
  input: DefinitionInput,
  { agent: given, locate = (path) => path.join('.') }: DefineOptions = {},
): Promise<AppliedDefinition> {
  const { db } = parts;
  const siteIds = await idsOf(input, 'connections', locate, (name) => findSite(db, editor, name));
  const serverIds = await idsOf(input, 'mcpServers', locate, (name) =>
    findEndpoint(db, 'mcpServers', editor.workspaceId, name),
  );
  const agent = given ?? (await agentNamed(parts, editor, input.name));
  const before = await readDefinition(db, agent.id);
  if ((before?.playsFor ?? editor.id) !== editor.id) {
    // The gateway grants it that member's sites unasked, so holding its grants would protect nothing.
    throw new KeyporterError('forbidden', `${agent.name} plays another member's personas. Only they can define it.`);
  }
  const listed = await listConnections(db, editor, agent);
  const { name, instructions, model = null, limits } = input;
  const isSame =
    before &&
    isDeepStrictEqual(
      [name, instructions, model, limits],
      [agent.name, before.instructions, before.model, before.limits],
    ) &&
    isDeepStrictEqual([siteIds, serverIds], [idSet(listed.map(({ site }) => site)), idSet(before.mcpServers)]);
  if (isSame) return { ...(await describeDefinition(parts, editor, agent)), change: 'unchanged', removedGrants: [] };

  await ensureNameFree(db, 'agents', 'agent', agent, name);
  await updateRows(db, 'agents', { id: agent.id }, { name, nameKey: nameKey(name) });
  const columns = { instructions, model, limits: JSON.stringify(limits), updatedAt: timestamp() };
  await putRow(db, 'definitions', { id: agent.id, workspaceId: agent.workspaceId, ...columns });
  await deleteRows(db, 'agentMcpServers', { agentId: agent.id });
  for (const serverId of serverIds) await insertRow(db, 'agentMcpServers', { agentId: agent.id, serverId });
  for (const id of siteIds) await addConnection(db, agent, { id });
  const takenOut = listed.filter(({ site }) => !siteIds.has(site.id));
  const removedGrants = takenOut.filter(({ grant }) => grant !== 'missing').map(({ site }) => site);
  for (const { site } of takenOut) await deleteRows(db, 'connections', { agentId: agent.id, siteId: site.id });
  for (const { id } of removedGrants) await removeGrant(db, editor, agent, await findSite(db, editor, id));
  await holdOthersGrants(db, editor, agent);
  await parts.events.emit('sites-listed', db, agent);
  await audit(db, callerOf(editor, { id: agent.id, name }), { action: 'agent.define' });
  const definition = await describeDefinition(parts, editor, { ...agent, name });
  return { ...definition, change: before ? 'updated' : 'created', removedGrants };
}

function idSet(things: Named[]): Set<string> {
  return new Set(things.map(({ id }) => id));
}

async function idsOf(
  input: DefinitionInput,
  list: 'connections' | 'mcpServers',
  locate: Locate,
  find: (name: string) => Promise<Named>,
): Promise<Set<string>> {
  const found: Named[] = [];
  for (const [index, name] of input[list].entries()) {
    try {
      found.push(await find(name));
    } catch (error) {
      if (!(error instanceof KeyporterError)) throw error;
      throw new KeyporterError('invalid_definition', `${locate([list, index])}: ${error.message}`);
    }
  }
  return idSet(found);
}

async function agentNamed(core: Core, editor: Member, name: string): Promise<AgentRow> {
  const found = await findRow(core.db, 'agents', { workspaceId: editor.workspaceId, nameKey: nameKey(name) });
  return found ? findEditableAgent(core.db, editor, found.id) : addAgent(core, editor, name);
}

/** Whoever granted a private site trusted the agent as it was, so the grant waits until they give it again. */
async function holdOthersGrants(db: Database, editor: Member, agent: Named): Promise<void> {
  const othersPrivate = db.selectFrom('sites').select('id').where('shared', '=', 0).where('creatorId', '!=', editor.id);
  const grants = db.updateTable('grants').where('agentId', '=', agent.id).where('siteId', 'in', othersPrivate);
  await grants.set({ confirmed: 0 }).execute();
}
