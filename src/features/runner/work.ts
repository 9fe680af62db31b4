import type { Selectable } from 'kysely';
import type { RunOutcome, RunStatus } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import type { Scope } from '../../core/policy/scope.ts';
import { getRow, updateRows } from '../../core/store/database.ts';
import { runSignal, unwantedRuns } from '../../tools/runs/records.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { RunRow } from '../../tools/runs/tables.ts';
import { callAndWait, callAndWaitForWrites } from '../requests/call-and-wait.ts';
import { listedIn, readDefinition } from './definitions.ts';
import type { RunnerParts } from './parts.ts';
import { perform } from './perform.ts';
import { failedOutcome, runCancelled } from './run-list.ts';
import { openTask, sealTask } from './tasks.ts';
import { showingRequests } from './waits.ts';

/** Takes a run that this node has taken from the queue to its end. */
export async function workOn(parts: RunnerParts, row: Selectable<RunRow>, closing: AbortSignal): Promise<void> {
  const { db, sealer, transcripts } = parts;
  const { runs } = parts.toolbox;
  const { id, workspaceId, memberId, agentId, label } = row;
  const task = await openTask(sealer, await getRow(db, 'tasks', { id }));
  const agent = await getRow(db, 'agents', { id: agentId });
  const visit = task.persona && parts.visits.begin(id, task.persona);
  const isListing = !task.call || (await readDefinition(db, agentId)) !== undefined;
  const narrow = async (): Promise<Scope> => ({
    ...visit?.scope(),
    ...(isListing && { listed: await listedIn(db, agentId) }),
  });
  const ofCall = task.call && { forPerson: true, scheduleId: row.scheduleId ?? undefined };
  const options = { tokenId: null, label, builtIn: true, ...ofCall };
  const run = runs.adopt({ workspaceId, memberId, agent, runId: id, narrow }, options);
  let status: RunStatus = 'failed';
  try {
    const callTool = showingRequests(parts, row.scheduleId ? callAndWaitForWrites : callAndWait);
    const way = { signal: stopSignal(parts, run, closing), callTool };
    const outcome = await perform(parts, run, task, way, visit).catch((error: unknown) =>
      failedOutcome(explain(parts, run, error), task),
    );
    const { sealed } = await sealTask(sealer, row, {
      ...task,
      outcome: masked(outcome, (text) => run.mask.kept(text)),
    });
    await updateRows(db, 'tasks', { id }, { sealed });
    status = statusOf(outcome);
    transcripts.add(run, { kind: 'outcome', status, ...outcome });
  } finally {
    visit?.end();
    await runs.end(run, status);
  }
}

/** Aborts when the gateway closes, and when the store says from any node that the run is to stop. */
function stopSignal({ db, signals, log }: Core, run: Run, closing: AbortSignal): AbortSignal {
  const stop = new AbortController();
  const onClosing = (): void => stop.abort(closing.reason);
  if (closing.aborted) onClosing();
  closing.addEventListener('abort', onClosing);
  run.onEnd(() => {
    closing.removeEventListener('abort', onClosing);
    stop.abort(runCancelled());
  });
  const look = (): Promise<string | undefined> =>
    unwantedRuns(db, [run.id]).then(
      ([id]) => id,
      (error: unknown) => void log.error({ err: error }, 'watching a run failed'),
    );
  void signals
    .until(runSignal(run.id), look, { timeoutMs: Number.POSITIVE_INFINITY, signal: stop.signal })
    .then(() => stop.abort(runCancelled()));
  return stop.signal;
}

function masked({ answer, problem, obstacles, ...rest }: RunOutcome, mask: (text: string) => string): RunOutcome {
  return {
    answer: answer && mask(answer),
    problem: problem && { ...problem, detail: mask(problem.detail) },
    ...rest,
    obstacles: obstacles.map(mask),
  };
}

function statusOf({ problem }: RunOutcome): RunStatus {
  if (!problem) return 'succeeded';
  return problem.code === 'run_cancelled' ? 'cancelled' : 'failed';
}

/** A failure as a person may be told it. An unexpected one is logged. */
export function explain({ log }: Core, run: Run, error: unknown): KeyporterError {
  if (error instanceof KeyporterError) return error;
  log.error({ err: error, runId: run.id }, 'a run failed');
  return new KeyporterError('internal', "The run failed unexpectedly. The gateway's log has the cause.");
}
