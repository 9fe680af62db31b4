import { tableBlock, textBlock } from '../blocks.ts';
import type { Block } from '../document.ts';
import { escapeInline, escapeMarkdown } from '../escape.ts';
import { FORMAT_LIMITS, tooComplex } from '../limits.ts';
import { maskValue, type Source } from './mask-value.ts';

/** A row's filled cells, by column. A sheet may use column 16,384 and none before it. */
export type GridRow = Map<number, string>;

const MAX_TITLE_ROWS = 10;

/** Turns the rows of one file's sheets into tables, within one allowance of cells. */
export function gridWriter(source: Source): (rows: GridRow[]) => Block[] {
  const { redactor } = source;
  let cellCount = 0;
  let characters = 0;

  /** A table without its empty rows and columns. Titles above the header become paragraphs. */
  function blocks(allRows: GridRow[]): Block[] {
    const rows = allRows.filter((row) => row.size > 0);
    if (rows.length === 0) return [];
    // Titles are leading rows of a single cell, above a wider one.
    const headerAt = rows.slice(0, MAX_TITLE_ROWS + 1).findIndex((row) => row.size > 1);
    const titles = rows.splice(0, Math.max(0, headerAt)).flatMap((row) => [...row.values()]);
    const columns = columnsOf(rows);
    const cellsOf = (row: GridRow): string[] => columns.map((column) => row.get(column) ?? '');
    const names = cellsOf(rows[0] as GridRow);
    // A sheet of names and values has its labels on the left.
    const show = (cell: string, column: number, cells: string[]): string =>
      cell && escapeInline(mask(cell, names[column] as string, cells[column - 1]));
    const [header = [], ...body] = rows.map((row) => cellsOf(row).map(show));
    return [
      ...titles.map((title) => textBlock(escapeMarkdown(maskValue('', title, source)))),
      tableBlock(header, body),
    ];
  }

  function mask(cell: string, header: string, left: string | undefined): string {
    characters += cell.length;
    if (characters > FORMAT_LIMITS.cellCharacters)
      throw tooComplex('The file has over 100 million characters in its cells.');
    const masked = maskValue(header, cell, source);
    return left && masked === cell && /pass|pwd|secret|pin|key|token|code/i.test(left)
      ? redactor.field(left, cell)
      : masked;
  }

  function columnsOf(rows: GridRow[]): number[] {
    const used = new Set<number>();
    for (const row of rows) for (const column of row.keys()) used.add(column);
    cellCount += used.size * rows.length;
    if (cellCount > FORMAT_LIMITS.cells) throw tooComplex('The file has over 10 million cells.');
    return [...used].sort((a, b) => a - b);
  }

  return blocks;
}
