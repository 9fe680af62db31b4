import { isOver, type RunSummary, type runRoutes } from '../../contract/api/runs.ts';
import type { TranscriptStep } from '../../contract/api/transcripts.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { type Bearer, tokenStands } from '../../core/identity/tokens.ts';
import { runSignal } from '../../tools/runs/records.ts';
import type { Handlers } from '../handler.ts';
import { eventStream, type OutgoingEvent, resumePosition } from '../http/event-stream.ts';
import type { RunnerParts } from './parts.ts';
import { findRun, listRuns } from './run-list.ts';
import type { Runner } from './runner.ts';

export const runHandlers: Handlers<typeof runRoutes, RunnerParts & { runner: Runner }> = {
  'GET /api/v1/runs': async ({ member, query }, parts) => {
    const agentId = query.agent && (await findAgent(parts.db, member, query.agent)).id;
    return listRuns(parts, member, { ...query, agentId, scheduleId: query.schedule });
  },

  'POST /api/v1/runs': async ({ member, body }, { runner }) => ({ runs: await runner.submit(member, body) }),

  'GET /api/v1/runs/{id}': async ({ member, params, query, request }, parts) => {
    const run = await findRun(parts, member, params.id);
    return query.wait > 0
      ? parts.runner.awaitEnd(run.id, { timeoutMs: query.wait * 1000, signal: request.signal })
      : run;
  },

  'POST /api/v1/runs/{id}/cancel': async ({ member, params }, parts) =>
    parts.runner.cancel(member, await findRun(parts, member, params.id)),

  'GET /api/v1/runs/{id}/events': async (call, parts) => {
    const run = await findRun(parts, call.member, call.params.id);
    return eventStream(followRun(parts, call, run, resumePosition(call), call.request.signal));
  },
};

/** Proxies drop a connection that is silent for much longer. */
const QUIET_MS = 15_000;

const STEPS_AT_ONCE = 100;

/** It reads only the store, so any node can serve it. It stops without `end` when the token or the run is gone. */
async function* followRun(
  parts: RunnerParts,
  { member, tokenId }: Bearer,
  first: RunSummary,
  start: number,
  signal: AbortSignal,
): AsyncGenerator<OutgoingEvent> {
  let [run, after, shown] = [first, start, waitOf(first)];
  // The run is read before its steps, because its last steps are written before it is over.
  const look = async (): Promise<TranscriptStep[] | undefined> => {
    const known = run;
    run = await findRun(parts, member, run.id);
    const steps = await parts.transcripts.read(run.id, { after, limit: STEPS_AT_ONCE });
    return steps.length > 0 || isOver(run.status) || run.status !== known.status || waitOf(run) !== waitOf(known)
      ? steps
      : undefined;
  };
  yield { event: 'run', data: run };
  for (;;) {
    const steps = await parts.signals.until(runSignal(run.id), look, { timeoutMs: QUIET_MS, signal }).catch(unlessGone);
    if (steps === null || signal.aborted || !(await tokenStands(parts.db, tokenId))) return;
    for (const step of steps ?? []) yield { event: 'step', id: step.position, data: step };
    after = steps?.at(-1)?.position ?? after;
    if (steps?.length && (isOver(run.status) || waitOf(run) === shown)) continue;
    shown = waitOf(run);
    yield { event: isOver(run.status) ? 'end' : 'run', data: run };
    if (isOver(run.status)) return;
  }
}

function waitOf({ waiting, waitsFor }: RunSummary): string | null {
  return waitsFor?.requestId ?? waiting;
}

function unlessGone(error: unknown): null {
  if (error instanceof KeyporterError && error.code === 'not_found') return null;
  throw error;
}
