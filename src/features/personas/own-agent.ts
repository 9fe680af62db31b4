import { LRUCache } from 'lru-cache';
import type { Named } from '../../contract/api/route.ts';
import { DEFAULT_RUN_LIMITS } from '../../contract/run-limits.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import { addAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Narrower } from '../../core/policy/lease.ts';
import { type Database, insertRow } from '../../core/store/database.ts';
import { listNamed } from '../../core/store/names.ts';
import { readDefinition } from '../runner/definitions.ts';

const INSTRUCTIONS =
  'You try out a website as the person described below. Behave as they would, and use only what the pages show you.';

/** The agent that plays a member's personas when they name none, if it has been made yet. */
export function readPersonaAgent(
  db: Database,
  member: Member,
): Promise<(Named & { model: string | null }) | undefined> {
  return db
    .selectFrom('definitions')
    .innerJoin('agents', 'agents.id', 'definitions.id')
    .select(['agents.id', 'name', 'model'])
    .where('playsFor', '=', member.id)
    .executeTakeFirst();
}

/** It is an ordinary agent, so its model, limits and grants are changed as any other's. Call it in a transaction. */
export async function ensurePersonaAgent({ db, events }: Core, member: Member): Promise<Named> {
  const found = await readPersonaAgent(db, member);
  if (found) return found;
  const taken = new Set((await listNamed(db, 'agents', member.workspaceId)).map(({ nameKey }) => nameKey));
  let name = 'personas';
  for (let count = 2; taken.has(name); count++) name = `personas-${count}`;
  const agent = await addAgent({ db, events }, member, name);
  const terms = { instructions: INSTRUCTIONS, limits: JSON.stringify(DEFAULT_RUN_LIMITS), playsFor: member.id };
  const place = { id: agent.id, workspaceId: member.workspaceId };
  await insertRow(db, 'definitions', { ...place, ...terms, updatedAt: timestamp() });
  return agent;
}

/**
 * The gateway grants sites to that agent by itself, so they serve nothing but its member's personas.
 *
 * @param playing The runs of personas on this node.
 */
export function keepToPersonas(db: Database, playing: Set<string | null>): Narrower {
  // Whom an agent plays for is settled when it is made.
  const known = new LRUCache<string, string>({ max: 10_000 });
  return async ({ agent, memberId, runId }) => {
    if (!agent) return {};
    const playsFor = known.get(agent.id) ?? (await readDefinition(db, agent.id))?.playsFor ?? '';
    known.set(agent.id, playsFor);
    return playsFor === '' || (playsFor === memberId && playing.has(runId)) ? {} : { sites: [] };
  };
}
