import type { RunOutcome, RunStatus, RunSummary } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Member } from '../../core/identity/members.ts';
import { noSuchRun, runsSeenBy } from '../../tools/runs/records.ts';
import type { RunRow } from '../../tools/runs/tables.ts';
import { linkTo, readRequest } from '../requests/records.ts';
import { MAY_HAVE_CHANGED } from './effects.ts';
import type { RunnerStore } from './tables.ts';
import { openTask, type Task } from './tasks.ts';

type RunFilter = Partial<Record<'id' | 'agentId' | 'scheduleId' | 'before', string>> & {
  status?: RunStatus;
  limit: number;
};

export function runCancelled(): KeyporterError {
  return new KeyporterError('run_cancelled', 'The run was cancelled. What it had done on sites stays done.');
}

export function runInterrupted(): KeyporterError {
  return new KeyporterError(
    'run_interrupted',
    `The gateway stopped during this run, which is not repeated by itself. ${MAY_HAVE_CHANGED}`,
  );
}

/** The outcome of a run that did not get to its end. */
export function failedOutcome({ code, message }: KeyporterError, { persona }: Task): RunOutcome {
  const goal = persona ? (['run_cancelled', 'run_interrupted'].includes(code) ? 'unknown' : 'blocked') : null;
  return { answer: null, problem: { code, detail: message }, goal, obstacles: goal === 'blocked' ? [message] : [] };
}

/**
 * A member's own runs, and for an admin those of anonymous visitors too.
 *
 * @param viewer Null when the gateway itself asks.
 */
export async function listRuns(store: RunnerStore, viewer: Member | null, only: RunFilter): Promise<RunSummary[]> {
  const { db, sealer } = store;
  let query = db
    .selectFrom('runs')
    .innerJoin('agents', 'agents.id', 'runs.agentId')
    .leftJoin('tasks', 'tasks.id', 'runs.id')
    .select(['runs.id', 'runs.workspaceId', 'agentId', 'agents.name', 'memberId', 'label', 'status', 'scheduleId'])
    .select(['steps', 'tokens', 'cachedTokens', 'waiting', 'waitsFor', 'startedAt', 'endedAt', 'sealed'])
    .orderBy('startedAt', 'desc')
    .limit(only.limit);
  if (viewer) query = query.where(runsSeenBy(viewer));
  if (only.id !== undefined) query = query.where('runs.id', '=', only.id);
  if (only.agentId) query = query.where('agentId', '=', only.agentId);
  if (only.scheduleId) query = query.where('scheduleId', '=', only.scheduleId);
  if (only.status) query = query.where('status', '=', only.status);
  if (only.before) query = query.where('startedAt', '<', only.before);
  return Promise.all(
    (await query.execute()).map(async ({ agentId, name, workspaceId, sealed, ...run }) => {
      const task = sealed === null ? undefined : await openTask(sealer, { id: run.id, workspaceId, sealed });
      const ofModel = { cachedTokens: run.cachedTokens ?? 0, waiting: run.status === 'running' ? run.waiting : null };
      const waitsFor = run.status === 'running' ? await describeWait(store, run) : null;
      return { ...run, ...ofModel, waitsFor, agent: { id: agentId, name }, ...describeTask(run.status, task) };
    }),
  );
}

export async function findRun(store: RunnerStore, viewer: Member | null, id: string): Promise<RunSummary> {
  const [run] = await listRuns(store, viewer, { id, limit: 1 });
  if (run) return run;
  throw noSuchRun();
}

async function describeWait(
  store: RunnerStore,
  { waitsFor, memberId }: Pick<RunRow, 'waitsFor' | 'memberId'>,
): Promise<RunSummary['waitsFor']> {
  const request = waitsFor === null ? undefined : await readRequest(store.db, waitsFor);
  if (request?.status !== 'open') return null;
  return { requestId: request.id, link: request.memberId === memberId ? linkTo(store, request.id) : null };
}

function describeTask(status: RunStatus, task?: Task): Pick<RunSummary, 'task' | 'target' | 'persona' | 'outcome'> {
  if (!task) return { task: null, target: null, persona: null, outcome: null };
  const { text, target = null, persona } = task;
  const named = persona ? { id: persona.id, name: persona.name } : null;
  return { task: text, target, persona: named, outcome: outcomeOf(status, task) };
}

/** A run that was cancelled in the queue, or whose gateway was killed, had nobody to write its outcome. */
function outcomeOf(status: RunStatus, task: Task): RunOutcome | null {
  if (status === 'succeeded') return task.outcome ?? null;
  if (status !== 'failed' && status !== 'cancelled') return null;
  if (task.outcome?.problem) return task.outcome;
  return failedOutcome(status === 'failed' ? runInterrupted() : runCancelled(), task);
}
