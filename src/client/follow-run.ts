import type { RunSummary } from '../contract/api/runs.ts';
import type { TranscriptStep } from '../contract/api/transcripts.ts';
import type { ErrorCode } from '../contract/errors.ts';
import { type Client, KeyporterError } from './client.ts';
import { readEvents } from './events.ts';

export type RunEvent = { event: 'step'; data: TranscriptStep } | { event: 'run' | 'end'; data: RunSummary };

interface Following {
  after?: number;
  signal?: AbortSignal;
  /** Is told of each try that failed. With it there is no end to the tries. */
  onOutage?(): void;
}

const RETRY_MS = 1000;
const TRIES = 30;
/** What a gateway says of itself while it stops, starts or has lost its store. */
const PASSING = new Set<ErrorCode>(['gateway_unreachable', 'shutting_down', 'storage_unavailable', 'node_unreachable']);

/**
 * A run's steps as they happen, and at last `end` with the run. A broken connection is resumed where it broke.
 *
 * @example for await (const { event, data } of followRun(client, id)) if (event === 'step') console.log(data.kind);
 */
export async function* followRun(
  client: Pick<Client, 'call'>,
  id: string,
  { after = 0, signal, onOutage }: Following = {},
): AsyncGenerator<RunEvent> {
  for (let tries = 1, seen = after; ; tries++) {
    try {
      const stream = await client.call('GET /api/v1/runs/{id}/events', { id, query: { after: seen }, signal });
      let count = 0;
      for await (const { event, data } of readEvents(stream)) {
        const next = { event, data: JSON.parse(data) } as RunEvent;
        if (next.event === 'step') seen = next.data.position;
        // Every connection opens with one event, so only a second shows that it works.
        if (++count > 1) tries = 0;
        yield next;
        if (event === 'end') return;
      }
    } catch (error) {
      const isRefusal = error instanceof KeyporterError && !PASSING.has(error.code);
      if (isRefusal || signal?.aborted || (tries >= TRIES && !onOutage)) throw error;
      onOutage?.();
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
