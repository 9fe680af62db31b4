import type { RunSummary } from '../contract/api/runs.ts';
import type { TranscriptStep } from '../contract/api/transcripts.ts';
import { type Client, KeyporterError } from './client.ts';
import { readEvents } from './events.ts';

export type RunEvent = { event: 'step'; data: TranscriptStep } | { event: 'run' | 'end'; data: RunSummary };

const RETRY_MS = 1000;
const TRIES = 30;

/**
 * A run's steps as they happen, and at last `end` with the run. A broken connection is resumed where it broke.
 *
 * @example for await (const { event, data } of followRun(client, id)) if (event === 'step') console.log(data.kind);
 */
export async function* followRun(
  client: Pick<Client, 'call'>,
  id: string,
  { after = 0, signal }: { after?: number; signal?: AbortSignal } = {},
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
      const isRefusal = error instanceof KeyporterError && error.code !== 'gateway_unreachable';
      if (isRefusal || signal?.aborted || tries >= TRIES) throw error;
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
