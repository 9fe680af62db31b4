import type { RunOutcome, RunStatus } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Access } from '../../core/core.ts';
import { callTool } from '../../tools/call.ts';
import { claimRun, runSignal, unwantedRuns } from '../../tools/runs/records.ts';
import type { Run } from '../../tools/runs/run.ts';
import { callAndWait } from '../requests/call-and-wait.ts';
import type { Workshop } from './equip.ts';
import { perform } from './perform.ts';
import { failedOutcome, runCancelled } from './run-list.ts';
import { readTask, updateTask } from './tasks.ts';

/** Claims a queued run and takes it to its end. It does nothing if the run was claimed or cancelled first. */
export async function workOn(shop: Workshop, id: string, closing: AbortSignal): Promise<void> {
  const { access, runs, transcripts } = shop;
  const { db, keyring } = access;
  const row = await claimRun(db, id, access.nodeId);
  if (!row) return;
  const { workspaceId, memberId, agentId, label } = row;
  const task = await readTask(db, keyring, id);
  const agent = await db
    .selectFrom('agents')
    .select(['id', 'name'])
    .where('id', '=', agentId)
    .executeTakeFirstOrThrow();
  // A copy, since the play adds its password, and the task is stored again.
  const persona = task.persona && { ...task.persona };
  const caller = { workspaceId, memberId, agent, runId: id, builtIn: true, persona };
  const run = runs.adopt(caller, { tokenId: null, label });
  let status: RunStatus = 'failed';
  try {
    // Nobody is at hand to answer a scheduled run, so it does not wait for a person.
    const way = { signal: stopSignal(access, run, closing), callTool: row.scheduleId ? callTool : callAndWait };
    const outcome = await perform(shop, run, task, way).catch((error: unknown) =>
      failedOutcome(explain(access, run, error), task),
    );
    await updateTask(db, keyring, row, { ...task, outcome: masked(outcome, (text) => transcripts.mask(run, text)) });
    status = statusOf(outcome);
    transcripts.add(run, { kind: 'outcome', status, ...outcome });
  } finally {
    await runs.end(run, status);
  }
}

/** Aborts when the gateway closes, and when the store says from any node that the run is to stop. */
function stopSignal({ db, signals, log }: Access, run: Run, closing: AbortSignal): AbortSignal {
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

function masked({ answer, problem, goal, obstacles }: RunOutcome, mask: (text: string) => string): RunOutcome {
  return {
    answer: answer && mask(answer),
    problem: problem && { ...problem, detail: mask(problem.detail) },
    goal,
    obstacles: obstacles.map(mask),
  };
}

function statusOf({ problem }: RunOutcome): RunStatus {
  if (!problem) return 'succeeded';
  return problem.code === 'run_cancelled' ? 'cancelled' : 'failed';
}

/** A failure as a person may be told it. An unexpected one is logged. */
export function explain({ log }: Access, run: Run, error: unknown): KeyporterError {
  if (error instanceof KeyporterError) return error;
  log.error({ err: error, runId: run.id }, 'a run failed');
  return new KeyporterError('internal', "The run failed unexpectedly. The gateway's log has the cause.");
}
