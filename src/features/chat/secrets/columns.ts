import type { Span } from '../../../core/redact/span.ts';
import { PASSWORD, PHRASE, PIN } from './words.ts';

const HEADER = new RegExp(`^(?:${PASSWORD}|${PHRASE}|${PIN}|pass)$`, 'i');
/** As a spreadsheet pastes them, as Markdown, and as CSV. */
const CELLS = [/(?<=^|\t)[^\t]*/g, /(?<=^|\|)[^|]*/g, /(?<=^|;)[^;]*/g, /(?<=^|,)[^,]*/g];
const RULE = /^:?-{2,}:?$/;

/** Where a pasted table names a column of passwords, and the cells under that name. */
export function passwordColumns(message: string): { headers: Set<number>; cells: Span[] } {
  const found = { headers: new Set<number>(), cells: [] as Span[] };
  const lines = [...message.matchAll(/[^\r\n]+/g)];
  const textOf = ({ start, end }: Span): string => message.slice(start, end);
  for (const pattern of CELLS) {
    let table: { header: Span; column: number; width: number } | undefined;
    for (const line of lines) {
      const row = cellsIn(line, pattern);
      const cell = table?.width === row.length && row[table.column];
      if (table && cell) {
        found.headers.add(table.header.start);
        if (cell.start < cell.end && !RULE.test(textOf(cell))) found.cells.push(cell);
        continue;
      }
      const column = row.length > 1 ? row.findIndex((each) => HEADER.test(textOf(each))) : -1;
      const header = row[column];
      table = header && { header, column, width: row.length };
    }
  }
  return found;
}

function cellsIn(line: RegExpExecArray, pattern: RegExp): Span[] {
  return Array.from(line[0].matchAll(pattern), ({ 0: cell, index }) => {
    const start = line.index + index + cell.length - cell.trimStart().length;
    return { start, end: start + cell.trim().length };
  });
}
