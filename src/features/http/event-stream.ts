export interface OutgoingEvent {
  event?: string;
  /** What a client sends back to resume after this event. */
  id?: number;
  data: object;
}

/** Server-sent events. The next one is taken only when the connection has room for it. */
export function eventStream(events: AsyncGenerator<OutgoingEvent>): Response {
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(stream) {
        const { done, value } = await events.next();
        if (done) return stream.close();
        const fields = Object.entries({ ...value, data: JSON.stringify(value.data) });
        stream.enqueue(Buffer.from(`${fields.map(([name, text]) => `${name}: ${text}\n`).join('')}\n`));
      },
      cancel: async () => void (await events.return(undefined)),
    },
    { highWaterMark: 0 },
  );
  const headers = {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  };
  return new Response(body, { headers });
}

/** Where a stream goes on: after the position in its query, or after the last event that the client got. */
export function resumePosition({ query, request }: { query: { after: number }; request: Request }): number {
  return Math.max(query.after, Number.parseInt(request.headers.get('last-event-id') ?? '', 10) || 0);
}
