import { type CellFacts, isData } from '../../meaning/tables.ts';
import { releaseSpaces } from '../../meaning/white-space.ts';
import { tableBlock, tableRow } from '../blocks.ts';
import type { Block } from '../document.ts';
import type { Spend } from '../limits.ts';
import { type Child, type Element, findAll, total } from './element.ts';
import { UNCHECKED } from './fields.ts';
import type { Inline } from './inline.ts';
import { ASIDE, BLOCK, CELL, CORE, FIELD, HEADING, IMAGE, LINK, PREFORMATTED, TABLE, TABLE_PART } from './tags.ts';

/** HTML's own limit. */
const MAX_COLSPAN = 1000;

const LONGEST_COLUMN_NAME = 300;
/** A table with more rows of header cells uses them for their looks. */
const MOST_HEADER_ROWS = 3;

export interface Table {
  rows: TableRow[];
  /** The caption, and anything else that is in no cell. Browsers show it above the table. */
  strays: Child[];
}

interface TableRow {
  cells: Element[];
  inHead: boolean;
  inFoot: boolean;
}

/** The rows of a table, through any forms or other elements that wrap them. */
export function collectTable(element: Element): Table {
  const table: Table = { rows: [], strays: [] };
  let row: TableRow | undefined;
  const visit = (outer: Element, inHead: boolean): void => {
    for (const child of outer.children) {
      if (typeof child === 'string' || child.traits & TABLE || !((child.traits | child.holds) & TABLE_PART)) {
        if (child !== ' ') table.strays.push(child);
      } else if (child.traits & CELL) {
        row ??= { cells: [], inHead, inFoot: outer.parent?.name === 'tfoot' };
        if (row.cells.push(child) === 1) table.rows.push(row);
      } else {
        if (child.name === 'tr') row = undefined;
        visit(child, inHead || child.name === 'thead');
        if (child.name === 'tr') row = undefined;
      }
    }
  };
  visit(element, false);
  return table;
}

/** Whether a table holds data, as against laying out the page. */
export function holdsData(element: Element, { rows }: Table = collectTable(element)): boolean {
  return (
    rows.length > 0 &&
    isData({
      role: element.keyword('role'),
      hasHeader: rows.some((row) => row.inHead || row.cells.some(isHeaderCell)),
      holdsTable: (element.holds & TABLE) !== 0,
      holdsCore: (element.holds & CORE) !== 0,
      rows: () => rows.map(({ cells }) => cells.map(cellFacts)),
    })
  );
}

function isHeaderCell(cell: Element): boolean {
  return cell.name === 'th';
}

/** Writes a data table. A value that spans rows is repeated, so that every row can be read, paged and found alone. */
export function writeTable({ rows }: Table, inline: Inline, spend: Spend): Block | undefined {
  const headerRows = countHeaderRows(rows);
  const { grid, spanned } = layOut(rows, headerRows, inline, spend);
  const header = mergeHeader(grid.slice(0, headerRows));
  const body = grid.slice(headerRows).filter((cells) => cells.some((cell) => cell !== ''));
  const used: boolean[] = [];
  for (const cells of [header, ...body]) {
    for (let column = 0; column < cells.length; column++) used[column] ||= !isBlank(cells[column]);
  }
  if (!used.includes(true)) return undefined;
  const isWhole = !used.includes(false);
  const narrow = (cells: string[]): string[] => (isWhole ? cells : cells.filter((_, column) => used[column]));
  const table = tableBlock(narrow(header), body.map(narrow));
  // Where most rows begin with a wide cell, that is how a record looks.
  const isWideRare = rows.slice(headerRows).filter(beginsWide).length * 2 <= rows.length - headerRows;
  const remarks = grid.filter((_, at) => at >= headerRows && isRemark(rows[at] as TableRow, isWideRare));
  if (remarks.length > 0) table.remarks = remarks.map((cells) => tableRow(narrow(cells)));
  if (spanned.size > 0) table.spanned = [...spanned].map((column) => header[column] ?? '');
  return table;
}

function isRemark(row: TableRow, isWideRare: boolean): boolean {
  return row.inFoot || ((isWideRare || row.cells.length === 1) && beginsWide(row));
}

function beginsWide({ cells }: TableRow): boolean {
  return spanOf(cells[0] as Element, 'colspan', MAX_COLSPAN) > 1;
}

/** A column of nothing but empty tick boxes is there to select rows. */
function isBlank(cell: string | undefined): boolean {
  return !cell || cell === UNCHECKED;
}

function countHeaderRows(rows: TableRow[]): number {
  const isHeader = ({ cells, inHead }: TableRow): boolean =>
    inHead || (cells.some(isHeaderCell) && cells.every((cell) => isHeaderCell(cell) || isCorner(cell, cells)));
  const count = rows.findIndex((row) => !isHeader(row) || row.cells.some(({ text }) => text > LONGEST_COLUMN_NAME));
  return count < 0 || count > MOST_HEADER_ROWS ? 1 : count;
}

function isCorner(cell: Element, cells: Element[]): boolean {
  return cell.text === 0 && (cell === cells[0] || cells.length > 2);
}

function spanOf(cell: Element, attribute: 'colspan' | 'rowspan', most: number): number {
  const span = cell.attributes ? Number.parseInt(cell.get(attribute) ?? '', 10) : 1;
  return span > 0 ? Math.min(span, most) : span === 0 && attribute === 'rowspan' ? most : 1;
}

function layOut(
  rows: TableRow[],
  headerRows: number,
  inline: Inline,
  spend: Spend,
): { grid: string[][]; spanned: Set<number> } {
  const spanned = new Set<number>();
  const grid = rows.map(({ cells }) => new Array<string | undefined>(cells.length));
  rows.forEach(({ cells }, top) => {
    const line = grid[top] as (string | undefined)[];
    let column = 0;
    for (const cell of cells) {
      while (line[column] !== undefined) column++;
      const text = releaseSpaces(inline.label(cell, top < headerRows ? ' ' : '\n'));
      const width = spanOf(cell, 'colspan', MAX_COLSPAN);
      const height = spanOf(cell, 'rowspan', (top < headerRows ? headerRows : rows.length) - top);
      if (width * height > 1) spend(height * (column + width * 2 + text.length * (top < headerRows ? width : 1)));
      if (height > 1 && top >= headerRows) spanned.add(column);
      for (let down = 0; down < height; down++) {
        const target = grid[top + down] as (string | undefined)[];
        for (let right = 0; right < width; right++)
          target[column + right] = right === 0 || top < headerRows ? text : '';
      }
      column += width;
    }
  });
  const filled = grid.map((line) =>
    line.includes(undefined) ? Array.from(line, (cell) => cell ?? '') : (line as string[]),
  );
  return { grid: filled, spanned };
}

/** Markdown has one header row, so a column's name takes in those of the groups above it. */
function mergeHeader(rows: string[][]): string[] {
  const width = Math.max(0, ...rows.map((cells) => cells.length));
  const namesOf = (column: number): string[] => rows.map((cells) => cells[column] ?? '').filter((name) => name !== '');
  return Array.from({ length: width }, (_, column) => [...new Set(namesOf(column))].join(' / '));
}

function cellFacts(cell: Element): CellFacts {
  const { text, holds } = cell;
  const facts = { isHeader: isHeaderCell(cell), text };
  const buttons = text < LONGEST_COLUMN_NAME ? findAll(cell, ({ name }) => name === 'button') : [];
  if (buttons.length > 0 && total(buttons, 'text') >= text) return { ...facts, holds: 'buttons' };
  if (text === 0 && !(holds & (FIELD | LINK | IMAGE | ASIDE))) return { ...facts, holds: 'nothing' };
  if (holds & (TABLE | HEADING)) return { ...facts, holds: holds & TABLE ? 'table' : 'heading' };
  return { ...facts, holds: holds & PREFORMATTED ? 'code' : 'values' };
}

/** Makes a table of boxes that are styled as one, once it is seen to have rows of cells. */
export function takeTableRole(element: Element, role: string): void {
  element.tableRole = role;
  const partsOf = ({ children }: Element, part: string): Element[] =>
    children.filter((child): child is Element => typeof child !== 'string' && child.tableRole === part);
  const rows = role === 'table' ? partsOf(element, 'row') : [];
  if (rows.length < 2 || !rows.slice(0, 2).every((row) => partsOf(row, 'cell').length > 1)) return;
  const rename = (part: Element, name: string, traits: number): void => {
    part.name = name;
    part.traits = BLOCK | traits;
    for (let outer = part.parent; outer && outer !== element.parent; outer = outer.parent) outer.holds |= part.traits;
  };
  rename(element, 'table', TABLE);
  for (const row of rows) {
    rename(row, 'tr', TABLE_PART);
    for (const cell of partsOf(row, 'cell')) rename(cell, 'td', TABLE_PART | CELL);
  }
}
