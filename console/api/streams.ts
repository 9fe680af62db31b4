import { useEffect, useState } from 'react';
import type { RawReply } from '../../src/client/client.ts';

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

export async function readBlob({ body, contentType }: RawReply): Promise<Blob> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return new Blob(chunks as BlobPart[], { type: contentType });
}

/** An address for `<img src>` or `<a download>`, released with the component. */
export function useBlobUrl(blob: Blob | undefined): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = blob && URL.createObjectURL(blob);
    setUrl(made);
    return () => void (made && URL.revokeObjectURL(made));
  }, [blob]);
  return url;
}
