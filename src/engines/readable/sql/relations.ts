import { plainText } from '../cells.ts';
import type { Block, Table } from '../document.ts';
import { FORMAT_LIMITS, tooComplex } from '../limits.ts';
import { concatenate, shapeOf } from '../series/join-tables.ts';
import { type Column, typeColumn, type Value } from './columns.ts';
import { type JsonRecord, listsIn, nameOfPath } from './json-lists.ts';
import { type Records, recordsOf } from './records.ts';

/** A table of a result, as a query sees it. */
export interface Relation extends Contents {
  /** `t1`, `t2`, …, or `t1_all` for all that are like `t1`. */
  name: string;
  /** The heading above it, or its path in JSON. */
  place: string;
  /** On how many of the pages of its series it was found, and how many those are. */
  pages: [on: number, of: number];
  /** The tables that have its columns, itself among them, and the name of the one that joins them. */
  alike?: { names: string[]; all: string };
}

interface Contents extends Pick<Records, 'leftOut' | 'suspects'> {
  rowCount: number;
  columns: (Column & { written?: string[] })[];
}

interface Source extends Pick<Relation, 'place' | 'pages'> {
  shape: string;
  data: Table | JsonRecord[];
}

const MOST_COLUMNS = 1000;

/**
 * @param series The pages of each address, whose tables have been joined.
 * @param sql A table that joins others is made only for a query that names it.
 */
export function relationsIn(series: Block[][][], sql: string): Relation[] {
  const sources = series.flatMap(sourcesIn).map((source, at) => ({ ...source, name: `t${at + 1}` }));
  const byShape = new Map<string, typeof sources>();
  for (const source of sources) if (!byShape.get(source.shape)?.push(source)) byShape.set(source.shape, [source]);
  const groups = [...byShape.values()].map((group) => ({
    group,
    names: group.map(({ name }) => name),
    all: `${group[0]?.name}_all`,
  }));
  const alike = new Map(
    groups.flatMap(({ names, all }) => (names.length > 1 ? names.map((name) => [name, { names, all }] as const) : [])),
  );
  const single = sources.map(
    ({ name, place, pages, data }): Relation => ({ ...contentsOf([data]), name, place, pages, alike: alike.get(name) }),
  );
  const joined = groups
    .filter(({ all }) => new RegExp(`\\b${all}\\b`, 'i').test(sql))
    .map(
      ({ group, all }): Relation => ({
        ...contentsOf(group.map(({ data }) => data)),
        name: all,
        place: '',
        pages: [1, 1],
      }),
    );
  return [...single, ...joined];
}

function sourcesIn(pages: Block[][]): Source[] {
  const tables: Source[] = [];
  const lists = new Map<string, JsonRecord[][]>();
  for (const blocks of pages) {
    let place = '';
    for (const block of blocks) {
      if (block.kind === 'heading') place = plainText(block.text);
      if (block.kind === 'table')
        tables.push({ data: block, shape: `|${shapeOf(block)}`, place, pages: [block.pages ?? 1, pages.length] });
      if (block.kind !== 'code' || block.language !== 'json') continue;
      for (const [path, records] of listsIn(block.lines)) lists.set(path, [...(lists.get(path) ?? []), records]);
    }
  }
  const ofList = ([place, parts]: [string, JsonRecord[][]]): Source => {
    const data = parts.flat();
    const shape = data[0] ? [...data[0].keys()].sort().join('\n') : `[${place}`;
    return { data, shape, place: nameOfPath(place), pages: [parts.length, pages.length] };
  };
  return [...tables, ...[...lists].map(ofList)];
}

/** @param parts All of one shape. */
function contentsOf(parts: Source['data'][]): Contents {
  const tables = parts.filter((part): part is Table => !Array.isArray(part));
  if (!tables[0]) return ofRecords(parts.flat() as JsonRecord[]);
  return ofTable(tables.length > 1 ? concatenate(tables) : tables[0]);
}

function ofTable(table: Table): Contents {
  const { names, rows, leftOut, suspects } = recordsOf(table);
  ensureFits(rows.length, names.length);
  const spanned = new Set(table.spanned?.map((header) => plainText(header).replace(/\s+/g, ' ')));
  const columns = names.map((name, at) => {
    const column = typeColumn(
      name || `c${at + 1}`,
      rows.map(({ plain }) => plain[at] || null),
    );
    const written = rows.map((row) => row.written[at] ?? '');
    if (column.type === 'TEXT' || !spanned.has(name)) return { ...column, written };
    // A whole number that spans rows is as a rule their id.
    return {
      ...column,
      written,
      isRepeated: true,
      name: column.type === 'REAL' ? `${column.name}_repeated` : column.name,
    };
  });
  return { rowCount: rows.length, columns: withOwnNames(columns), leftOut, suspects };
}

function ofRecords(records: JsonRecord[]): Contents {
  const names = new Set<string>();
  for (const record of records) for (const name of record.keys()) names.add(name);
  ensureFits(records.length, names.size);
  const columns = [...names].map((name): Column => {
    const given = records.map((record) => record.get(name) ?? '');
    const cells = given.map((cell): Value => (typeof cell === 'boolean' ? Number(cell) : cell === '' ? null : cell));
    const column = typeColumn(nameOfPath(name, names), cells);
    return given.some((cell) => typeof cell === 'boolean') ? { ...column, isBoolean: true } : column;
  });
  return { rowCount: records.length, columns: withOwnNames(columns), leftOut: [], suspects: [] };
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
