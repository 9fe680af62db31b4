import type { RawReply } from './client.ts';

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
export async function* readEvents({ body }: RawReply): AsyncGenerator<ServerEvent> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of body) {
    const blocks = (rest + decoder.decode(chunk, { stream: true })).split('\n\n');
    rest = blocks.pop() ?? '';
    for (const lines of blocks.map((block) => block.split('\n'))) {
      const data = valuesOf('data', lines);
      const event = valuesOf('event', lines).pop() ?? 'message';
      if (data.length > 0) yield { event, data: data.join('\n'), id: valuesOf('id', lines).pop() };
    }
  }
}

function valuesOf(field: string, lines: string[]): string[] {
  return lines
    .filter((line) => line.startsWith(`${field}:`))
    .map((line) => line.slice(field.length + 1).replace(/^ /, ''));
}
