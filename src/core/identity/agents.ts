import type { Agent } from '../../contract/api/agents.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../audit/audit.ts';
import type { Core } from '../core.ts';
import { atomically, type Database, deleteRows, insertIfNew } from '../store/database.ts';
import { findNamed, nameKey, nameTaken } from '../store/names.ts';
import type { AgentRow } from '../store/tables.ts';
import { callerOf, type Member, mayEdit } from './members.ts';

export async function addAgent(
  { db, events }: Pick<Core, 'db' | 'events'>,
  member: Member,
  name: string,
): Promise<AgentRow> {
  const { workspaceId, id: creatorId } = member;
  const agent = { id: newId('agent'), workspaceId, creatorId, name, nameKey: nameKey(name), createdAt: timestamp() };
  if (!(await insertIfNew(db, 'agents', agent))) throw nameTaken('agent', name);
  await events.emit('agent-added', db, agent);
  await audit(db, callerOf(member, agent), { action: 'agent.add' });
  return agent;
}

export async function findAgent(db: Database, member: Member, nameOrId: string): Promise<AgentRow> {
  const agent = await findNamed(db, 'agents', member.workspaceId, nameOrId);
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
    await deleteRows(tx, 'agents', { id: agent.id });
    await audit(tx, callerOf(member, agent), { action: 'agent.remove' });
  });
}

export function describeAgent(member: Member, agent: AgentRow): Agent {
  return { id: agent.id, name: agent.name, editable: mayEdit(member, agent), createdAt: agent.createdAt };
}
