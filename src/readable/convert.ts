import type { ReadInput, Reading } from './document.ts';
import { decodePage } from './html/decode.ts';
import { readHtml } from './html/read-html.ts';

/** Reads a document of any type on the calling thread. */
export async function convert(input: ReadInput): Promise<Reading> {
  return readHtml(decodePage(input), input);
}
