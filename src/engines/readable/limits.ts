import { KeyporterError } from '../../contract/errors.ts';

/** The largest HTML page that is read. */
export const MAX_HTML_BYTES = 32 * 2 ** 20;
/** Up to this size a document takes a few milliseconds, which is less than starting a worker would. */
export const QUICK_BYTES = { html: 512 * 2 ** 10, other: 64 * 2 ** 10 };
/** What a page may cost on the calling thread. An element costs 32 and its depth. */
export const QUICK_WORK = 1_000_000;
/** How many documents are read and wait at once, and what each may take. */
export const WORKER_LIMITS = { threads: 4, waiting: 64, deadlineMs: 30_000, memoryMb: 1024 };

/** Says that a page is too dense or too deep to be read on the calling thread. */
export class NotQuick extends Error {}

/** The refusal of a document that would take too much time or memory. */
export function tooComplex(cause: string): KeyporterError {
  return new KeyporterError('page_too_complex', `${cause} Ask the site for less: a filter, a date range or one page.`);
}

/** Spans and relative links repeat text, so a small page could grow without end. This caps what they may add. */
export class GrowthLimit {
  #left: number;

  constructor(sourceLength: number) {
    this.#left = 2 ** 20 + 4 * sourceLength;
  }

  spend(characters: number): void {
    this.#left -= characters;
    if (this.#left < 0) throw tooComplex('The spans or links of this page make it many times larger than its source.');
  }
}
