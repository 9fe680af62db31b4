import type { RunOutcome } from '../../contract/api/runs.ts';
import type { ErrorCode } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import { listedSites, withScope } from '../../core/lease/find.ts';
import { judgeLease } from '../../core/policy/lease.ts';
import type { Run } from '../../tools/runs/run.ts';
import { filesNote } from '../../tools/runs/run-files.ts';
import { findDefinition } from './definitions.ts';
import type { Turn } from './loop.ts';
import type { RunnerParts, Visit } from './parts.ts';
import { prepareTurn } from './prepare.ts';
import type { Task } from './tasks.ts';
import { doTask } from './verdict.ts';
import { makeCall } from './without-model.ts';

/** A site's owner must step in. Were the model told, it would go on to write its report without the site. */
const NOT_SIGNED_IN = new Set<ErrorCode>([
  'site_expired',
  'site_revoked',
  'login_required',
  'wrong_password',
  'field_needed',
  'code_needed',
  'captcha',
  'passkey',
  'unapproved_origin',
  'no_form_found',
  'sign_in_unverified',
  'sign_in_paused',
  'session_rejected',
]);

const SITES_JUDGED = 100;

/** Does a run's task, or plays its persona. A failure is thrown. */
export async function perform(
  parts: RunnerParts,
  run: Run,
  task: Task,
  way: Pick<Turn, 'signal' | 'callTool'>,
  visit: Visit | undefined,
): Promise<RunOutcome> {
  const { db } = parts;
  const opening = openingOf(task, await filesNote(run.files));
  parts.transcripts.add(run, { kind: 'task', text: opening });
  if (task.call) return makeCall(parts, run, task.call, way);
  const definition = await findDefinition(db, run.caller.agent);
  await ensureSomeSiteWorks(parts, run);
  const turn: Turn = {
    ...(await prepareTurn(
      parts,
      run,
      { ...definition, model: task.model ?? definition.model, timeZone: task.timeZone },
      way.signal,
    )),
    ...way,
    history: [{ role: 'user', text: opening }],
    usage: { steps: 0, tokens: 0 },
    // A persona that starts signed out meets sign-in pages as any new user does.
    stopsAt: ({ code }) => NOT_SIGNED_IN.has(code) && !(task.persona && code === 'login_required'),
  };
  return visit ? visit.play(parts, run, task, turn) : doTask(parts, run, turn);
}

/** The first message to the model. */
function openingOf({ text, target }: Task, files: string | undefined): string {
  const visit = target && `Open ${target} and pursue your goal. When you are done or stuck, call report_outcome.`;
  return [visit, text, files].filter(Boolean).join('\n\n');
}

/** Spends nothing on the model when every site of the agent, or its grant, is waiting for its owner. */
async function ensureSomeSiteWorks(core: Core, run: Run): Promise<void> {
  const caller = await withScope(core, run.caller);
  const refusals = (await listedSites(core.db, caller, SITES_JUDGED)).map((found) =>
    judgeLease(caller, found, undefined, timestamp()),
  );
  if (refusals[0] && refusals.length < SITES_JUDGED && refusals.every(Boolean)) throw refusals[0];
}
