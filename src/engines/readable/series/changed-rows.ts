import { tableBlock, tableRow } from '../blocks.ts';
import { cellsOf, headerOf } from '../cells.ts';
import type { Table } from '../document.ts';
import { PASSING, withoutCounts } from './passing.ts';

type Pair = [before: Table | undefined, after: Table | undefined];

/** Where rows stand under lines that run across their table, each gets its line as a last cell, so that a move shows. */
export function withGroups(...pair: Pair): Pair {
  const isGrouped = (table: Table | undefined): boolean =>
    !!table?.remarks?.includes(table.rows[0] ?? '') && table.rows.length > table.remarks.length;
  if (!pair.some(isGrouped)) return pair;
  const grouped = (table: Table): Table => {
    const [header, remarks] = [headerOf(table), new Set(table.remarks)];
    let group = '';
    const rows = table.rows.map((row) => {
      const cells = cellsOf(row);
      if (remarks.has(row)) group = withoutCounts(cells[0] ?? '');
      return remarks.has(row) ? row : tableRow([...header.map((_, at) => cells[at] ?? ''), group]);
    });
    return { ...table, header: tableBlock([...header, 'Under'], []).header, rows };
  };
  return pair.map((table) => table && grouped(table)) as Pair;
}

/** A row has changed, rather than gone and come, if a column that tells all rows apart says that it is the same one. */
export function changedRows(before: Table | undefined, after: Table | undefined): Table | undefined {
  const [gone, added] = [surplus(before?.rows, after?.rows), surplus(after?.rows, before?.rows)];
  if (gone.length + added.length === 0) return undefined;
  const header = headerOf((after ?? before) as Table);
  const at = before && after && gone.length > 0 && added.length > 0 ? identifyingColumn(before, after) : undefined;
  const isSingle = before?.rows.length === 1 && after?.rows.length === 1;
  const idOf = (cells: string[], count: number): unknown =>
    isSingle || (at === undefined ? count : cells[at]?.replace(PASSING, ''));
  const earlier = new Map(gone.map((cells, count) => [idOf(cells, count), cells]));
  const rows = added.map((cells) => {
    const was = earlier.get(idOf(cells, -1));
    if (!was) return ['new', ...cells];
    earlier.delete(idOf(cells, -1));
    const isSame = (cell: string, column: number): boolean =>
      cell.replace(PASSING, '') === was[column]?.replace(PASSING, '');
    return [
      'changed',
      ...cells.map((cell, column) => (isSame(cell, column) ? cell : `${cell} (was ${was[column] || 'empty'})`)),
    ];
  });
  return tableBlock(['', ...header], [...rows, ...[...earlier.values()].map((cells) => ['gone', ...cells])]);
}

/** The rows that the others lack, each as often as they lack it. */
function surplus(rows: string[] = [], others: string[] = []): string[][] {
  const counts = new Map<string, number>();
  for (const key of others.map((row) => row.replace(PASSING, ''))) counts.set(key, (counts.get(key) ?? 0) + 1);
  return rows.flatMap((row) => {
    const key = row.replace(PASSING, '');
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count > 0 ? [] : [cellsOf(row)];
  });
}

/** The first column that is not the same in every row, if no two rows share a value in it. */
function identifyingColumn(...tables: Table[]): number | undefined {
  const grids = tables.map(({ rows, remarks }) => rows.filter((row) => !remarks?.includes(row)).map(cellsOf));
  const distinct = (grid: string[][], at: number): number => new Set(grid.map((cells) => cells[at])).size;
  const at =
    grids[0]?.[0]?.findIndex((_, column) => grids.some((grid) => distinct(grid, column) > 1 || grid.length === 1)) ??
    -1;
  return at >= 0 && grids.every((grid) => distinct(grid, at) === grid.length) ? at : undefined;
}
