import { callInWords } from '../../client/call-words.ts';
import type { RunInput, RunOutcome } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { checkArguments } from '../../engines/procedures/check-plan.ts';
import { partialPage } from '../../engines/session/problems.ts';
import { authenticatedFetch } from '../../tools/authenticated-fetch.ts';
import { runProcedure } from '../../tools/run-procedure.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { ToolOutput } from '../../tools/tool.ts';
import { findProcedure } from '../procedures/records.ts';
import { Effects } from './effects.ts';
import type { Turn } from './loop.ts';
import type { Plan, RunnerParts } from './parts.ts';
import type { Task } from './tasks.ts';

/** A run that is one call of a tool. Any agent can make it, with or without a definition. */
export async function planCall({ db, toolbox }: RunnerParts, member: Member, input: RunInput): Promise<Plan> {
  const { agent: name, read, procedure, changes, task, target, personas = [], logins = [], model } = input;
  if (!name || (read && procedure) || task || target || model || personas.length + logins.length > 0)
    throw new KeyporterError('invalid_request', 'Give `agent` and one of `task`, `read` and `procedure`.');
  const agent = await findAgent(db, member, name);
  const text = callInWords(input) ?? null;
  if (!procedure) {
    const call = { name: authenticatedFetch.name, input: { ...read, changes, max_tokens: LIMITS.maxTokens } };
    return async () => ({ agent, tasks: [{ text, call }] });
  }
  const found = await findProcedure(db, member, procedure.name, procedure.site);
  for (const { plan } of await toolbox.procedures.list(agent.id, [found.siteId], found.name))
    checkArguments(found.name, plan, procedure.arguments ?? {});
  const call = {
    name: runProcedure.name,
    input: { ...procedure, name: found.name, site: found.siteId, changes, max_tokens: LIMITS.maxTokens },
  };
  return async () => ({ agent, tasks: [{ text, call }] });
}

/** The tool's result is the answer. One that lacks anything is no success. */
export async function makeCall(
  { toolbox }: RunnerParts,
  run: Run,
  call: NonNullable<Task['call']>,
  { signal, callTool }: Pick<Turn, 'signal' | 'callTool'>,
): Promise<RunOutcome> {
  const effects = new Effects(run, callTool);
  const result = await effects
    .callTool(toolbox, run, { ...call, signal })
    .catch((error: unknown) => Promise.reject(signal.aborted ? effects.warnOf(signal.reason) : error))
    .finally(effects.close);
  const lack = lackOf(result);
  const answer = result.text.replace(/\n+\[More: call again with cursor "[\w-]+"\]$/, '');
  if (!lack) return { answer, problem: null, goal: 'reached', obstacles: [], unchanged: result.isUnchanged };
  return { answer, problem: { code: lack.code, detail: lack.message }, goal: 'partly', obstacles: [lack.message] };
}

function lackOf({ failures = [], missesRows, isPartial, isReceipt, next }: ToolOutput): KeyporterError | undefined {
  if (failures[0]) return failures[0].error;
  if (isPartial) return partialPage();
  if (missesRows)
    return new KeyporterError('limit_reached', 'The list goes on, so the query missed rows. Raise `follow`.');
  const detail = 'The result is too long, and only its start is given. Ask for less, as with `find` or `sql`.';
  return next && !isReceipt ? new KeyporterError('response_too_large', detail) : undefined;
}
