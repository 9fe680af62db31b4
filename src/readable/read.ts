import { convert } from './convert.ts';
import type { ReadInput, Reading } from './document.ts';
import { isHtml } from './html/decode.ts';
import { MAX_HTML_BYTES, MAX_INLINE_HTML_BYTES, tooComplex } from './limits.ts';
import { Workers } from './workers.ts';

const workers = new Workers();

/**
 * Turns a response body into masked Markdown blocks, or an image. A small page is read at once; anything else goes to
 * a worker thread with a deadline and a memory cap, so that no document stalls other callers.
 *
 * @example
 * const reading = await readDocument({ bytes, contentType: 'text/html', url, mode: 'auto', redactor });
 * if (reading.kind === 'text') paginate(reading.blocks, { maxTokens: 5000 });
 */
export async function readDocument(input: ReadInput): Promise<Reading> {
  input.signal?.throwIfAborted();
  const size = input.bytes.length;
  if (!isHtml(input)) return convert(input);
  if (size > MAX_HTML_BYTES) throw tooComplex(`This page has more than ${MAX_HTML_BYTES / 2 ** 20} MB of HTML.`);
  return size <= MAX_INLINE_HTML_BYTES ? convert(input) : workers.read(input);
}
