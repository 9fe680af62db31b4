import { CsvError, parse } from 'csv-parse/sync';
import { MASK } from '../../../core/redact/redactor.ts';
import { replaceSpans } from '../../../core/redact/span.ts';
import type { Block } from '../document.ts';
import { type GridRow, gridWriter } from './grid.ts';
import type { Source } from './mask-value.ts';

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LENGTH = 65_536;
const SAMPLE_LINES = 50;

/** The delimiter that splits the most lines into the same number of fields. Decimal commas lose a tie. */
function delimiterOf(text: string): string {
  const unquoted = text.slice(0, SAMPLE_LENGTH).replace(/"[^"]*"/g, '');
  const lines = unquoted.split(/[\r\n]+/, SAMPLE_LINES);
  const scores = DELIMITERS.map((delimiter) => {
    const linesByWidth = new Map<number, number>();
    for (const width of lines.map((line) => line.split(delimiter).length)) {
      if (width > 1) linesByWidth.set(width, (linesByWidth.get(width) ?? 0) + 1);
    }
    return Math.max(0, ...linesByWidth.values());
  });
  const best = Math.max(...scores);
  // One stray semicolon in a single column is no delimiter.
  return best * 3 >= lines.length ? (DELIMITERS[scores.indexOf(best)] as string) : ',';
}

function rowOf(cells: string[]): GridRow {
  const row: GridRow = new Map();
  for (const [column, cell] of cells.entries()) if (cell.trim() !== '') row.set(column, cell.trim());
  return row;
}

/** A quote that opens a cell by mistake takes in the rows up to the next one, and is then put back in front. */
function hasStrayQuote(text: string, records: string[][]): boolean {
  let at = 0;
  for (const cell of records.flatMap((cells) => cells.filter((each) => /^".*[\r\n]/.test(each)))) {
    at = text.indexOf(`"${cell.replaceAll('"', '""')}"`, at) + 1;
    if (at === 0) return true;
  }
  return false;
}

/** Separated values as a table. Nothing if a quote is not closed, since rows after it would be misread. */
export function csvBlocks(written: string, source: Source): Block[] | undefined {
  const [hint = '', declared] = /^sep=(.)\r?\n/i.exec(written) ?? [];
  const body = written.slice(hint.length);
  // Cells are masked one by one, but parsing would split or change a secret that has a delimiter or a quote in it.
  const atRisk = source.redactor.spans(body).filter(({ start, end }) => {
    const secret = body.slice(start, end);
    return /["\s]/.test(secret) || [...DELIMITERS, declared ?? ','].some((delimiter) => secret.includes(delimiter));
  });
  const text = replaceSpans(body, atRisk, () => MASK);
  try {
    const records = parse(text, {
      delimiter: declared ?? delimiterOf(text),
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      ltrim: true,
    });
    if (hasStrayQuote(text, records)) return undefined;
    return gridWriter(source)(records.map(rowOf));
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}
