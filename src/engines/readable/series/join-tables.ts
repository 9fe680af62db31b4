import { tableBlock, tableRow } from '../blocks.ts';
import { cellsOf, columnNames, headerOf, plainText } from '../cells.ts';
import type { Block, Table } from '../document.ts';

export interface Joined {
  /** Each table is whole, on the page where it began. */
  pages: Block[][];
  /** Rows that came on two pages of a list that otherwise has no two alike. */
  repeatedRows: number;
}

/**
 * Joins the tables that have the same columns on successive pages, and where a page has several such, the same line above
 * them. One that is the same on two pages is given once.
 */
export function joinTables(pages: Block[][]): Joined {
  const pieces = new Map<string, Table[]>();
  const begun = new Map<Block, Table[]>();
  const placed = pages.map(tablesIn);
  const shapes = placed.map((tables) => tables.map(({ shape }) => shape));
  const shared = new Set(shapes.flatMap((all) => all.filter((shape, at) => all.indexOf(shape) < at)));
  for (const tables of placed) {
    const counts = new Map<string, number>();
    for (const { table, shape, above } of tables) {
      const place = shared.has(shape) ? `${above}\n${shape}` : shape;
      counts.set(place, (counts.get(place) ?? 0) + 1);
      const key = `${counts.get(place)}\n${place}`;
      if (pieces.get(key)?.push(table)) continue;
      pieces.set(key, [table]);
      begun.set(table, pieces.get(key) as Table[]);
    }
  }
  let repeatedRows = 0;
  const whole = (block: Block): Block[] => {
    const all = begun.get(block);
    if (!all) return block.kind === 'table' ? [] : [block];
    const isOneTable = all.every(({ rows }) => rows.join('\n') === all[0]?.rows.join('\n'));
    const tables = isOneTable ? all.slice(0, 1) : all;
    repeatedRows += countRepeats(tables);
    return [{ ...concatenate(tables), pages: all.length }];
  };
  return { pages: pages.map((blocks) => blocks.flatMap(whole)), repeatedRows };
}

function tablesIn(blocks: Block[]): { table: Table; shape: string; above: string }[] {
  let above = '';
  return blocks.flatMap((block) => {
    if (block.kind === 'heading' || block.kind === 'text') above = plainText(block.text);
    return block.kind === 'table' ? [{ table: block, shape: shapeOf(block), above }] : [];
  });
}

/** The same for tables that can be joined. */
export function shapeOf(table: Table): string {
  const names = columnNames(table);
  return names.filter(Boolean).join('\n') || `${names.length}`;
}

/** A column without a name is left out of a page on which it is empty, so the pieces may differ in those. */
export function concatenate(tables: Table[]): Table {
  const keysOf = tables.map((table) => {
    let [named, since] = [0, 0];
    return columnNames(table).map((name) => {
      [named, since] = name ? [named + 1, 0] : [named, since + 1];
      return named * 2 ** 16 + since;
    });
  });
  const keys = [...new Set(keysOf.flat())].sort((a, b) => a - b);
  const spread = (cells: string[], at: number): string[] =>
    keys.map((key) => cells[keysOf[at]?.indexOf(key) ?? -1] ?? '');
  const aligned = (rows: string[], at: number): string[] =>
    keysOf[at]?.length === keys.length ? rows : rows.map((row) => tableRow(spread(cellsOf(row), at)));
  return {
    ...tableBlock(spread(headerOf(tables[0] as Table), 0), []),
    rows: tables.flatMap(({ rows }, at) => aligned(rows, at)),
    remarks: tables.flatMap(({ remarks = [] }, at) => aligned(remarks, at)),
    spanned: [...new Set(tables.flatMap(({ spanned = [] }) => spanned))],
  };
}

function countRepeats(tables: Table[]): number {
  const records = tables.map(({ rows, remarks }) => (remarks ? rows.filter((row) => !remarks.includes(row)) : rows));
  if (records.some((rows) => new Set(rows).size < rows.length)) return 0;
  const all = records.flat();
  return all.length - new Set(all).size;
}
