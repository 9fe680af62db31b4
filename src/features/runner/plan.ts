import type { Named } from '../../contract/api/route.ts';
import type { RunInput } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Access } from '../../core/core.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { parseWebUrl } from '../../core/policy/url.ts';
import type { Database } from '../../core/store/database.ts';
import { findPlayablePersona } from '../personas/records.ts';
import { planVisit } from '../personas/visit.ts';
import { findDefinition } from './definitions.ts';
import { findModel } from './endpoints.ts';
import type { Task } from './tasks.ts';

/** A request for runs that has passed its checks. Calling it makes what is still missing, such as the target's site. */
export type Plan = () => Promise<{ agent: Named; tasks: Task[] }>;

/** Checks a request for runs, and changes nothing. */
export async function planRuns(access: Access, member: Member, input: RunInput): Promise<Plan> {
  const { db } = access;
  const { task: text = null, model, personas = [], logins = [] } = input;
  const isVisit = input.target !== undefined;
  const isWhole = isVisit ? personas.length > 0 : input.agent && text && personas.length + logins.length === 0;
  if (!isWhole || (input.agent && model)) {
    throw new KeyporterError(
      'invalid_request',
      'Give `agent` and `task`, or `target` and `personas`. `logins` needs a target, and an agent brings its own model.',
    );
  }
  const agent = input.agent === undefined ? undefined : await findBuiltInAgent(db, member, input.agent);
  if (agent && !isVisit) return async () => ({ agent, tasks: [{ text }] });

  const target = parseWebUrl(input.target ?? '');
  const prepareVisit = await planVisit(access, member, { target, logins, agent, model });
  const found = await Promise.all(personas.map((name) => findPlayablePersona(db, member, name)));
  const cast = [...new Map(found.map(({ id, name, persistent }) => [id, { id, name, persistent }])).values()];
  return async () => {
    const { agent: player, ...sites } = await prepareVisit();
    const tasks = cast.map((persona) => ({ text, model, target: target.href, persona: { ...persona, ...sites } }));
    return { agent: player, tasks };
  };
}

async function findBuiltInAgent(db: Database, member: Member, name: string): Promise<Named> {
  const agent = await findAgent(db, member, name);
  await findModel(db, member.workspaceId, (await findDefinition(db, agent)).model);
  return agent;
}
