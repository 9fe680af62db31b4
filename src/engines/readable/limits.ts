import { KeyporterError } from '../../contract/errors.ts';

export const MB = 2 ** 20;
/** The largest HTML page that is read. */
export const MAX_HTML_BYTES = 32 * MB;
export const LONGEST_TITLE = 300;
/** Up to this size a document takes a few milliseconds, which is less than starting a worker would. */
export const QUICK_BYTES = { html: 512 * 2 ** 10, other: 64 * 2 ** 10 };
/** What a page may cost on the calling thread. An element costs 32 and its depth. */
export const QUICK_WORK = 1_000_000;
/** How many documents are read and wait at once, and what each may take. */
export const WORKER_LIMITS = { threads: 4, waiting: 64, deadlineMs: 30_000, memoryMb: 1024 };

/** What one query may take and give. */
export const SQL_LIMITS = { deadlineMs: 5000, memoryMb: 256, resultCharacters: 16 * MB };

/** Limits on files, beyond the size of the response. */
export const FORMAT_LIMITS = {
  /** What model APIs accept. */
  imageBytes: 20 * MB,
  unpackedBytes: 200 * MB,
  nesting: 512,
  /** Rows times columns, in all the tables of a file. */
  cells: 10_000_000,
  cellCharacters: 100_000_000,
  pdfPages: 5000,
} as const;

/** Says that a page is too dense or too deep to be read on the calling thread. */
export class NotQuick extends Error {}

/** The refusal of a document that would take too much time or memory. */
export function tooComplex(cause: string): KeyporterError {
  return new KeyporterError('page_too_complex', `${cause} Ask the site for less: a filter, a date range or one page.`);
}

/** Counts characters that are added to a page, and throws when they are too many. */
export type Spend = (characters: number) => void;

/** Spans and relative links repeat text, so a small page could grow without end. This caps what they may add. */
export function growthLimit(sourceLength: number): Spend {
  let left = MB + 4 * sourceLength;
  return (characters) => {
    left -= characters;
    if (left < 0) throw tooComplex('The spans or links of this page make it many times larger than its source.');
  };
}

/** Refuses nesting that no real document has, before it can exhaust the stack. */
export function checkNesting(depth: number): void {
  if (depth > FORMAT_LIMITS.nesting) throw tooComplex(`The file has over ${FORMAT_LIMITS.nesting} levels of nesting.`);
}

/** For a file that is not what it claims to be. The parser's own message could quote it, so it is left out. */
export function damaged(format: string): KeyporterError {
  return new KeyporterError('unreadable_content', `The ${format} is damaged or incomplete. Try again.`);
}

/** Counts the work that a page takes, and throws `NotQuick` when that is more than the calling thread should do. */
export function workLimit(most: number): Spend {
  let left = most;
  return (work) => {
    left -= work;
    if (left < 0) throw new NotQuick();
  };
}
