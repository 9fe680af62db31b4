import { convert, isHtml } from './convert.ts';
import type { ReadInput, Reading } from './document.ts';
import { type ScreenInput, withoutSecrets } from './file-secrets.ts';
import { type FileType, fileTypeOf } from './formats/file-type.ts';
import { mayBePacked } from './formats/packed.ts';
import { MAX_HTML_BYTES, MB, NotQuick, QUICK_BYTES, QUICK_WORK, tooComplex } from './limits.ts';
import type { Answer, Query } from './sql/query.ts';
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
  const type = fileTypeOf(input);
  const size = input.bytes.length;
  if (isHtml(type) && size > MAX_HTML_BYTES) throw tooComplex(`This page has over ${MAX_HTML_BYTES / MB} MB of HTML.`);
  if (!isQuick(type, size)) return workers.read(input);
  try {
    return await convert(input, type, QUICK_WORK);
  } catch (error) {
    if (error instanceof NotQuick) return workers.read(input);
    throw error;
  }
}

/** See `withoutSecrets`. Like reading, it goes to a worker thread unless it is sure to be quick. */
export function screenFile(input: ScreenInput): Promise<Uint8Array | undefined> {
  const small = input.bytes.length <= QUICK_BYTES.other ? Buffer.from(input.bytes) : undefined;
  return small && !mayBePacked(small) && !small.includes('%PDF-') ? withoutSecrets(input) : workers.screen(input);
}

/** Runs one SELECT over the tables and lists of pages that have been read. */
export function queryPages(query: Query, signal: AbortSignal): Promise<Answer> {
  return workers.query(query, signal);
}

/** A compressed file may hold any amount of work, however small it is. An image is only passed on. */
function isQuick(type: FileType, size: number): boolean {
  if (type.signed) return type.signed.startsWith('image/');
  return type.declared !== 'application/pdf' && size <= QUICK_BYTES[isHtml(type) ? 'html' : 'other'];
}
