import { tableBlock, textBlock } from '../blocks.ts';
import type { Block } from '../document.ts';
import { escapeInline, escapeMarkdown } from '../escape.ts';
import { FORMAT_LIMITS, tooComplex } from '../limits.ts';
import { maskValue, type Source } from './mask-value.ts';

/** A row's filled cells, by column. A sheet may use column 16,384 and none before it. */
export type GridRow = Map<number, string>;

const MAX_TITLE_ROWS = 20;

/** Titles are leading rows of a single cell. Banks also put names with values there, above a wider header of words. */
function countTitles(all: GridRow[]): number {
  const rows = all.slice(0, MAX_TITLE_ROWS + 1);
  const hasValues = (row: GridRow | undefined): boolean =>
    [...(row?.values() ?? [])].some((cell) => /^\W*\d/.test(cell));
  const wideAt = rows.findIndex((row) => row.size > 2);
  const wide = rows[wideAt];
  const isHeader =
    wide &&
    !hasValues(wide) &&
    hasValues(all[wideAt + 1]) &&
    rows.slice(0, wideAt).every((row) => row.has(0) && (row.size === 1 || row.has(1)));
  return Math.max(
    0,
    isHeader ? wideAt : 0,
    rows.findIndex((row) => row.size > 1),
  );
}

/** Turns the rows of one file's sheets into tables, within one allowance of cells. */
export function gridWriter(source: Source): (rows: GridRow[]) => Block[] {
  const { redactor } = source;
  let cellCount = 0;
  let characters = 0;

  /** A table without its empty rows and columns. Titles above the header become paragraphs. */
  function blocks(allRows: GridRow[]): Block[] {
    const rows = allRows.filter((row) => row.size > 0);
    if (rows.length === 0) return [];
    const titles = rows.splice(0, countTitles(rows)).map((row) => [...row.values()]);
    const columns = columnsOf(rows);
    const cellsOf = (row: GridRow): string[] => columns.map((column) => row.get(column) ?? '');
    const names = cellsOf(rows[0] as GridRow);
    // A sheet of names and values has its labels on the left.
    const show = (cell: string, column: number, cells: string[]): string =>
      cell && escapeInline(mask(cell, names[column] as string, cells[column - 1]));
    const [header = [], ...body] = rows.map((row) => cellsOf(row).map(show));
    return [
      ...titles.map((title) =>
        textBlock(escapeMarkdown(title.map((cell, at) => mask(cell, '', title[at - 1])).join(' '))),
      ),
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
