import { cellsOf, columnNames, plainText } from '../cells.ts';
import type { Block, Table } from '../document.ts';
import { FORMAT_LIMITS, tooComplex } from '../limits.ts';
import { type Column, typeColumn, type Value } from './columns.ts';
import { type JsonRecord, listsIn } from './json-lists.ts';

/** A table of a result, as a query sees it. */
export interface Relation {
  /** `t1`, `t2`, … */
  name: string;
  /** The heading above it, or its path in JSON. */
  place: string;
  rowCount: number;
  columns: (Column & { written?: string[] })[];
  /** Rows that are no records: totals, and lines that run across the table. */
  leftOut: string[];
  /** On how many of the pages of its series it was found, and how many those are. */
  pages: [on: number, of: number];
}

const TOTAL =
  /^(?:(?:grand|page) |sub-?)?(?:totals?|sum|summe|gesamt(?:summe|betrag)?|totale|totaal|合计|合計|итого)\s*:?$/i;
const MOST_COLUMNS = 1000;

/** @param series The pages of each address, whose tables have been joined. */
export function relationsIn(series: Block[][][]): Relation[] {
  return series.flatMap(ofSeries).map((relation, at) => ({ ...relation, name: `t${at + 1}` }));
}

type Unnamed = Omit<Relation, 'name'>;

function ofSeries(pages: Block[][]): Unnamed[] {
  const tables: Unnamed[] = [];
  const lists = new Map<string, JsonRecord[][]>();
  for (const blocks of pages) {
    let place = '';
    for (const block of blocks) {
      if (block.kind === 'heading') place = plainText(block.text);
      if (block.kind === 'table') tables.push({ ...ofTable(block), place, pages: [block.pages ?? 1, pages.length] });
      if (block.kind !== 'code' || block.language !== 'json') continue;
      for (const [path, records] of listsIn(block.lines)) lists.set(path, [...(lists.get(path) ?? []), records]);
    }
  }
  const ofList = ([place, parts]: [string, JsonRecord[][]]): Unnamed => ({
    ...ofRecords(parts.flat()),
    place,
    pages: [parts.length, pages.length],
  });
  return [...tables, ...[...lists].map(ofList)];
}

function ofTable(table: Table): Omit<Unnamed, 'place' | 'pages'> {
  const names = columnNames(table);
  const remarks = new Set(table.remarks);
  const leftOut: string[] = [];
  const rows = table.rows.flatMap((row) => {
    const written = cellsOf(row);
    const plain = written.map(plainText);
    const isRecord = !remarks.has(row) && !isTotal(plain) && !names.every((name, at) => name === (plain[at] ?? ''));
    if (!isRecord) leftOut.push(plain.filter(Boolean).join(' '));
    return isRecord ? [{ written, plain }] : [];
  });
  ensureFits(rows.length, names.length);
  const columns = names.map((name, at) => ({
    ...typeColumn(
      name || `c${at + 1}`,
      rows.map(({ plain }) => plain[at] || null),
    ),
    written: rows.map(({ written }) => written[at] ?? ''),
  }));
  return { rowCount: rows.length, columns: withOwnNames(columns), leftOut };
}

/** A row that says "Total", and has nothing else but amounts. */
function isTotal(cells: string[]): boolean {
  const [label = '', ...rest] = cells.filter(Boolean);
  return TOTAL.test(label) && rest.every((cell) => /\d/.test(cell) && !/\p{L}{4}/u.test(cell));
}

function ofRecords(records: JsonRecord[]): Omit<Unnamed, 'place' | 'pages'> {
  const names = new Set<string>();
  for (const record of records) for (const name of record.keys()) names.add(name);
  ensureFits(records.length, names.size);
  const valuesOf = (name: string): Value[] =>
    records.map((record) => (record.get(name) === '' ? null : (record.get(name) ?? null)));
  const columns = [...names].map((name) => typeColumn(name, valuesOf(name)));
  return { rowCount: records.length, columns: withOwnNames(columns), leftOut: [] };
}

function ensureFits(rows: number, columns: number): void {
  if (columns > MOST_COLUMNS) throw tooComplex(`A table has over ${MOST_COLUMNS} columns.`);
  if (rows * columns > FORMAT_LIMITS.cells) throw tooComplex('A table has over 10 million cells.');
}

/** SQL does not tell names apart by their case. */
function withOwnNames<Named extends Column>(columns: Named[]): Named[] {
  const taken = new Set<string>();
  return columns.map((column) => {
    const given = column.name.replaceAll('\0', '');
    let name = given;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${given}_${count}`;
    taken.add(name.toLowerCase());
    return { ...column, name };
  });
}
