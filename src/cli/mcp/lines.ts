import { StringDecoder } from 'node:string_decoder';

/** The lines of a text stream. Unlike `readline`, it never breaks at U+2028, which JSON strings may hold. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  let unfinished = '';
  for await (const chunk of chunks) {
    const [first, ...rest] = decoder.write(chunk).split('\n');
    unfinished += first;
    for (const next of rest) {
      yield unfinished.endsWith('\r') ? unfinished.slice(0, -1) : unfinished;
      unfinished = next;
    }
  }
  if (unfinished) yield unfinished;
}

/** The JSON texts of a reply, each on one line: the data of each server-sent event, or else the whole body. */
export async function* jsonTextsOf(contentType: string, body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const isEventStream = contentType.startsWith('text/event-stream');
  let text = '';
  for await (const line of linesOf(body)) {
    if (!isEventStream) text += line;
    else if (line.startsWith('data:')) text += line.slice('data:'.length).trimStart();
    else if (line === '' && text) {
      yield text;
      text = '';
    }
  }
  if (text && !isEventStream) yield text;
}
