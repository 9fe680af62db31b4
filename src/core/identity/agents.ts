import type { Agent } from '../../contract/api/agents.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { timestamp } from '../../contract/time.ts';
import { audit } from '../audit/audit.ts';
import type { Core } from '../core.ts';
import { atomically, type Database } from '../store/database.ts';
import { nameKey, nameTaken } from '../store/names.ts';
import type { AgentRow } from '../store/tables.ts';
import { callerOf, type Member, mayEdit } from './members.ts';

export async function addAgent(
  { db, events }: Pick<Core, 'db' | 'events'>,
  member: Member,
  name: string,
): Promise<AgentRow> {
  const { workspaceId, id: creatorId } = member;
  const agent = { id: newId('agent'), workspaceId, creatorId, name, nameKey: nameKey(name), createdAt: timestamp() };
  const added = await db
    .insertInto('agents')
    .values(agent)
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst();
  if (!added) throw nameTaken('agent', name);
  await events.emit('agent-added', db, agent);
  await audit(db, callerOf(member, agent), { action: 'agent.add' });
  return agent;
}

export function listAgents(db: Database, member: Member): Promise<AgentRow[]> {
  return db.selectFrom('agents').selectAll().where('workspaceId', '=', member.workspaceId).orderBy('nameKey').execute();
}

export async function findAgent(db: Database, member: Member, nameOrId: string): Promise<AgentRow> {
  const found = await db
    .selectFrom('agents')
    .selectAll()
    .where('workspaceId', '=', member.workspaceId)
    .where((eb) => eb('id', '=', nameOrId).or('nameKey', '=', nameKey(nameOrId)))
    .execute();
  const agent = found.find(({ id }) => id === nameOrId) ?? found[0];
  if (agent) return agent;
  throw new KeyporterError(
    'not_found',
    `There is no agent "${nameOrId}". See \`keyporter agent ls\`, or make it with \`keyporter agent add\`.`,
  );
}

export async function findEditableAgent(db: Database, member: Member, nameOrId: string): Promise<AgentRow> {
  const agent = await findAgent(db, member, nameOrId);
  if (mayEdit(member, agent)) return agent;
  throw new KeyporterError('forbidden', `Only its creator or an admin can change the agent ${agent.name}. Ask them.`);
}

export function removeAgent(db: Database, member: Member, agent: AgentRow): Promise<void> {
  return atomically(db, async (tx) => {
    await tx.deleteFrom('agents').where('id', '=', agent.id).execute();
    await audit(tx, callerOf(member, agent), { action: 'agent.remove' });
  });
}

export function describeAgent(member: Member, agent: AgentRow): Agent {
  return { id: agent.id, name: agent.name, editable: mayEdit(member, agent), createdAt: agent.createdAt };
}

export function readAgent(db: Database, id: string): Promise<AgentRow> {
  return db.selectFrom('agents').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
}
