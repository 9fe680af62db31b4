import { ReadableStream } from 'node:stream/web';

export interface OutgoingEvent {
  event?: string;
  /** What a client sends back to resume after this event. */
  id?: number;
  data: object;
}

/** Server-sent events. The next one is taken only when the connection has room for it. */
export function eventStream(events: AsyncGenerator<OutgoingEvent>): Response {
  async function* encoded(): AsyncGenerator<Uint8Array> {
    for await (const event of events) {
      const fields = Object.entries({ ...event, data: JSON.stringify(event.data) });
      yield Buffer.from(`${fields.map(([name, text]) => `${name}: ${text}\n`).join('')}\n`);
    }
  }
  const headers = {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  };
  return new Response(ReadableStream.from(encoded()) as BodyInit, { headers });
}

/** Where a stream goes on: after the position in its query, or after the last event that the client got. */
export function resumePosition({ query, request }: { query: { after: number }; request: Request }): number {
  return Math.max(query.after, Number.parseInt(request.headers.get('last-event-id') ?? '', 10) || 0);
}
