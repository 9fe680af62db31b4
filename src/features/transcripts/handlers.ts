import { isOver, type RunSummary } from '../../contract/api/runs.ts';
import type { TranscriptStep, transcriptRoutes } from '../../contract/api/transcripts.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { type Bearer, tokenStands } from '../../core/identity/tokens.ts';
import type { GatewayParts } from '../../server/gateway-parts.ts';
import { runSignal } from '../../tools/runs/records.ts';
import type { Handlers } from '../handler.ts';
import { eventStream, type OutgoingEvent } from '../http/event-stream.ts';
import { findRun } from '../runner/run-list.ts';

/** Proxies drop a connection that is silent for much longer. */
const QUIET_MS = 15_000;
const STEPS_AT_ONCE = 100;

export const transcriptHandlers: Handlers<typeof transcriptRoutes> = {
  'GET /api/v1/runs/{id}/transcript': async ({ member, params, query }, { access, transcripts }) => {
    const { id } = await findRun(access, member, params.id);
    await transcripts.flush(id);
    return transcripts.read(id, query);
  },

  'GET /api/v1/runs/{id}/events': async (call, parts) => {
    const run = await findRun(parts.access, call.member, call.params.id);
    const after = Math.max(call.query.after, Number.parseInt(call.request.headers.get('last-event-id') ?? '', 10) || 0);
    return eventStream(follow(parts, call, run, after, call.request.signal));
  },

  'GET /api/v1/runs/{id}/pictures/{position}': async ({ member, params }, { access, transcripts }) => {
    const picture = await transcripts.picture((await findRun(access, member, params.id)).id, Number(params.position));
    if (!picture) throw new KeyporterError('not_found', 'That step has no picture, or it is no longer kept.');
    const headers = { 'content-type': picture.mimeType, 'cache-control': 'no-store' };
    return new Response(Buffer.from(picture.data, 'base64'), { headers });
  },
};

/** It reads only the store, so any node can serve it. It stops without `end` when the token or the run is gone. */
async function* follow(
  { db, access, transcripts }: GatewayParts,
  { member, tokenId }: Bearer,
  first: RunSummary,
  start: number,
  signal: AbortSignal,
): AsyncGenerator<OutgoingEvent> {
  let [run, after] = [first, start];
  // The run is read before its steps, because its last steps are written before it is over.
  const look = async (): Promise<TranscriptStep[] | undefined> => {
    const known = run.status;
    run = await findRun(access, member, run.id);
    const steps = await transcripts.read(run.id, { after, limit: STEPS_AT_ONCE });
    return steps.length > 0 || isOver(run.status) || run.status !== known ? steps : undefined;
  };
  yield { event: 'run', data: run };
  for (;;) {
    const steps = await access.signals
      .until(runSignal(run.id), look, { timeoutMs: QUIET_MS, signal })
      .catch(unlessGone);
    if (steps === null || signal.aborted || !(await tokenStands(db, tokenId))) return;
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
