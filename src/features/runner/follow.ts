import type { RunSummary } from '../../contract/api/runs.ts';
import { isOver } from '../../contract/api/runs.ts';
import type { TranscriptStep } from '../../contract/api/transcripts.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Bearer } from '../../core/identity/tokens.ts';
import { tokenStands } from '../../core/identity/tokens.ts';
import { runSignal } from '../../tools/runs/records.ts';
import type { OutgoingEvent } from '../http/event-stream.ts';
import type { RunnerParts } from './parts.ts';
import { findRun } from './run-list.ts';

/** Proxies drop a connection that is silent for much longer. */
const QUIET_MS = 15_000;

const STEPS_AT_ONCE = 100;

/** It reads only the store, so any node can serve it. It stops without `end` when the token or the run is gone. */
export async function* followRun(
  parts: RunnerParts,
  { member, tokenId }: Bearer,
  first: RunSummary,
  start: number,
  signal: AbortSignal,
): AsyncGenerator<OutgoingEvent> {
  let [run, after] = [first, start];
  // The run is read before its steps, because its last steps are written before it is over.
  const look = async (): Promise<TranscriptStep[] | undefined> => {
    const known = run.status;
    run = await findRun(parts, member, run.id);
    const steps = await parts.transcripts.read(run.id, { after, limit: STEPS_AT_ONCE });
    return steps.length > 0 || isOver(run.status) || run.status !== known ? steps : undefined;
  };
  yield { event: 'run', data: run };
  for (;;) {
    const steps = await parts.signals.until(runSignal(run.id), look, { timeoutMs: QUIET_MS, signal }).catch(unlessGone);
    if (steps === null || signal.aborted || !(await tokenStands(parts.db, tokenId))) return;
    for (const step of steps ?? []) yield { event: 'step', id: step.position, data: step };
    after = steps?.at(-1)?.position ?? after;
    if (steps?.length) continue;
    yield { event: isOver(run.status) ? 'end' : 'run', data: run };
    if (isOver(run.status)) return;
  }
}

function unlessGone(error: unknown): null {
  if (error instanceof KeyporterError && error.code === 'not_found') return null;
  throw error;
}
