export interface ServerEvent {
  event: string;
  data: string;
  id: string | undefined;
}

/**
 * The server-sent events of a `raw` route. `EventSource` cannot send a token.
 *
 * @example for await (const { data } of readEvents(await call('GET /api/v1/runs/{id}/events', { id, signal }))) …
 */
export async function* readEvents({ body }: { body: AsyncIterable<Uint8Array> }): AsyncGenerator<ServerEvent> {
  let [event, data, id]: [string, string[], string?] = ['message', []];
  for await (const line of linesOf(body)) {
    const [, field, value = ''] = /^(event|data|id): ?(.*)/s.exec(line) ?? [];
    if (field === 'event') event = value;
    if (field === 'data') data.push(value);
    if (field === 'id') id = value;
    if (line !== '') continue;
    if (data.length > 0) yield { event, data: data.join('\n'), id };
    [event, data, id] = ['message', [], undefined];
  }
}

/** The lines of a text stream. Unlike `readline`, it never breaks at U+2028, which JSON strings may hold. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = '';
  for await (const chunk of chunks) {
    const [first, ...rest] = decoder.decode(chunk, { stream: true }).split('\n');
    unfinished += first;
    for (const next of rest) {
      yield unfinished.endsWith('\r') ? unfinished.slice(0, -1) : unfinished;
      unfinished = next;
    }
  }
  if (unfinished) yield unfinished;
}

/** Safari cannot iterate over a stream. */
export async function* chunksOf(response: Response): AsyncGenerator<Uint8Array> {
  const reader = response.body?.getReader();
  if (!reader) return;
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}
