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
import { inTransaction } from '../handler.ts';
import { addConnection, describeDefinition, listConnections, readDefinition } from './definitions.ts';
import { findEndpoint } from './endpoints.ts';
import type { RunnerParts } from './parts.ts';

/** Says where in a definition something stands, for the start of an error. */
export type Locate = (path: PropertyKey[]) => string;

export interface DefineOptions {
  /** By default the agent that the definition names, which is added if there is none. */
  agent?: AgentRow;
  locate?: Locate;
}

/** Saves a definition: all of it, or nothing. The caller has checked that the editor may edit `options.agent`. */
export function defineAgent(
  parts: RunnerParts,
  editor: Member,
  input: DefinitionInput,
  { agent: given, locate = (path) => path.join('.') }: DefineOptions = {},
): Promise<AppliedDefinition> {
  return inTransaction(parts, async (inside) => {
    const tx = inside.db;
    const siteIds = await idsOf(input, 'connections', locate, (name) => findSite(tx, editor, name));
    const serverIds = await idsOf(input, 'mcpServers', locate, (name) =>
      findEndpoint(tx, 'mcpServers', editor.workspaceId, name),
    );
    const agent = given ?? (await agentNamed(inside, editor, input.name));
    const before = await readDefinition(tx, agent.id);
    if ((before?.playsFor ?? editor.id) !== editor.id) {
      // The gateway grants it that member's sites unasked, so holding its grants would protect nothing.
      throw new KeyporterError('forbidden', `${agent.name} plays another member's personas. Only they can define it.`);
    }
    const listed = await listConnections(tx, editor, agent);
    const { name, instructions, model = null, limits } = input;
    const isSame =
      before !== undefined &&
      isDeepStrictEqual(
        [name, instructions, model, limits, siteIds, serverIds],
        [
          agent.name,
          before.instructions,
          before.model,
          before.limits,
          idSet(listed.map(({ site }) => site)),
          idSet(before.mcpServers),
        ],
      );
    if (isSame) return { ...(await describeDefinition(inside, editor, agent)), change: 'unchanged', removedGrants: [] };

    await ensureNameFree(tx, 'agents', 'agent', agent, name);
    await updateRows(tx, 'agents', { id: agent.id }, { name, nameKey: nameKey(name) });
    await saveDefinition(tx, agent, input, serverIds);
    for (const id of siteIds) await addConnection(tx, agent, { id });
    const takenOut = listed.filter(({ site }) => !siteIds.has(site.id));
    const removedGrants = takenOut.filter(({ grant }) => grant !== 'missing').map(({ site }) => site);
    for (const { site } of takenOut) {
      await deleteRows(tx, 'connections', { agentId: agent.id, siteId: site.id });
    }
    for (const { id } of removedGrants) await removeGrant(tx, editor, agent, await findSite(tx, editor, id));
    await holdOthersGrants(tx, editor, agent);
    await audit(tx, callerOf(editor, { id: agent.id, name }), { action: 'agent.define' });
    const definition = await describeDefinition(inside, editor, { ...agent, name });
    return { ...definition, change: before ? 'updated' : 'created', removedGrants };
  });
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

async function saveDefinition(
  db: Database,
  { id, workspaceId }: AgentRow,
  { instructions, model = null, limits }: DefinitionInput,
  serverIds: Set<string>,
): Promise<void> {
  const columns = { instructions, model, limits: JSON.stringify(limits), updatedAt: timestamp() };
  await putRow(db, 'definitions', { id, workspaceId, ...columns });
  await deleteRows(db, 'agentMcpServers', { agentId: id });
  for (const serverId of serverIds) await insertRow(db, 'agentMcpServers', { agentId: id, serverId });
}

/** Whoever granted a private site trusted the agent as it was, so the grant waits until they give it again. */
async function holdOthersGrants(db: Database, editor: Member, agent: Named): Promise<void> {
  await db
    .updateTable('grants')
    .set({ confirmed: 0 })
    .where('agentId', '=', agent.id)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('sites')
          .select('sites.id')
          .whereRef('sites.id', '=', 'grants.siteId')
          .where('shared', '=', 0)
          .where('creatorId', '!=', editor.id),
      ),
    )
    .execute();
}
