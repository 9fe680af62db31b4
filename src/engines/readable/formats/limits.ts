import { KeyporterError } from '../../../contract/errors.ts';
import { tooComplex } from '../limits.ts';

export const MB = 2 ** 20;

/** Limits on files, beyond the size of the response. */
export const FORMAT_LIMITS = {
  /** What model APIs accept. */
  imageBytes: 5 * MB,
  unpackedBytes: 200 * MB,
  nesting: 512,
  /** Rows times columns, in all the tables of a file. */
  cells: 10_000_000,
  cellCharacters: 100_000_000,
  pdfPages: 5000,
} as const;

export const SAVE_IT = 'A member can save the file with `keyporter read -o FILE`.';

/** Refuses nesting that no real document has, before it can exhaust the stack. */
export function checkNesting(depth: number): void {
  if (depth > FORMAT_LIMITS.nesting) throw tooComplex(`The file has over ${FORMAT_LIMITS.nesting} levels of nesting.`);
}

/** For a file that is not what it claims to be. The parser's own message could quote it, so it is left out. */
export function damaged(format: string): KeyporterError {
  return new KeyporterError('unreadable_content', `The ${format} is damaged or incomplete. Try again. ${SAVE_IT}`);
}
