import type { Named } from '../../contract/api/route.ts';
import { DEFAULT_RUN_LIMITS } from '../../contract/run-limits.ts';
import { timestamp } from '../../contract/time.ts';
import { addAgent, listAgents } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { atomically, type Database } from '../../core/store/database.ts';

const INSTRUCTIONS =
  'You try out a website as the person described below. Behave as they would, and use only what the pages show you.';

/** The agent that plays a member's personas when they name none, if it has been made yet. */
export function readPlayer(db: Database, member: Member): Promise<(Named & { model: string | null }) | undefined> {
  return db
    .selectFrom('definitions')
    .innerJoin('agents', 'agents.id', 'definitions.id')
    .select(['agents.id', 'name', 'model'])
    .where('playsFor', '=', member.id)
    .executeTakeFirst();
}

/** It is an ordinary agent, so its model, limits and grants are changed as any other's. */
export function ensurePlayer(db: Database, member: Member): Promise<Named> {
  return atomically(db, async (tx) => {
    const found = await readPlayer(tx, member);
    if (found) return found;
    const taken = new Set((await listAgents(tx, member)).map(({ nameKey }) => nameKey));
    let name = 'personas';
    for (let count = 2; taken.has(name); count++) name = `personas-${count}`;
    const agent = await addAgent(tx, member, name);
    const definition = {
      instructions: INSTRUCTIONS,
      limits: JSON.stringify(DEFAULT_RUN_LIMITS),
      updatedAt: timestamp(),
    };
    await tx
      .insertInto('definitions')
      .values({ ...definition, id: agent.id, workspaceId: member.workspaceId, playsFor: member.id })
      .execute();
    return agent;
  });
}
