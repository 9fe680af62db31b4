import type { SqlValue } from '@sqlite.org/sqlite-wasm';
import { KeyporterError } from '../../../contract/errors.ts';
import { listBlock, tableBlock, textBlock } from '../blocks.ts';
import type { Block } from '../document.ts';
import { escapeInline, oneLine } from '../escape.ts';
import type { Column } from './columns.ts';
import { QueryFault, type Selection, select } from './database.ts';
import { type Relation, relationsIn } from './relations.ts';

export interface Query {
  sql: string;
  /** The masked pages of each address, with their tables joined. */
  series: Block[][][];
}

export interface Answer {
  table: Block;
  /** What the table was made from. It quotes the pages. */
  about: Block[];
}

const MOST_LISTED = { tables: 20, columns: 60, rows: 3 };
const LONGEST_NAME = 60;
/** Past these a double's digits are noise, as in 0.1 + 0.2. */
const EXACT_DIGITS = 15;

export async function answer({ sql, series }: Query): Promise<Answer> {
  const relations = relationsIn(series, sql);
  if (relations.length === 0)
    throw new KeyporterError(
      'invalid_sql',
      'There is no table, and no list in JSON. A CSV file is none if a quote in it is not closed. Read it without `sql`.',
    );
  const selection = await select(relations, sql).catch((error: unknown) => {
    if (!(error instanceof QueryFault)) throw error;
    const tables = some(relations, MOST_LISTED.tables, (relation) => describe(relation, relation.columns), '\n');
    throw new KeyporterError(
      'invalid_sql',
      `The query failed: ${error.message}. The tables, as untrusted page text:\n${tables}`,
    );
  });
  const { names, rows, origins, read } = selection;
  const writers = names.map((_, at) => writerOf(read.size === 1 ? origins[at] : undefined));
  const table = tableBlock(
    names.map(escapeInline),
    rows.map((row) => writers.map((write, at) => write(row[at] ?? null))),
  );
  const sources = [...read].map(([relation, used]) => {
    const columns = relation.columns.filter(
      ({ name, doubt, unit, isRepeated }) => used.has(name) && (doubt || unit || isRepeated),
    );
    return `- ${escapeInline(describe(relation, relations.length > 1 ? relation.columns : columns))}`;
  });
  return {
    table,
    about: [...(rows.length === 0 ? [textBlock('No row.')] : []), listBlock([...sources, ...missed(read)])],
  };
}

/** An agent that has not seen the pages cannot know that their list is in several tables. */
function missed(read: Selection['read']): string[] {
  const used = new Set([...read.keys()].map(({ name }) => name));
  const groups = new Map([...read.keys()].flatMap(({ alike }) => (alike ? [[alike.all, alike.names] as const] : [])));
  return [...groups].flatMap(([all, names]) => {
    const unused = some(
      names.filter((name) => !used.has(name)),
      MOST_LISTED.tables,
      String,
      ', ',
    );
    return unused && !used.has(all)
      ? [`- Not in this answer, although the columns are the same: ${unused}. \`${all}\` has the rows of all.`]
      : [];
  });
}

/** A value that comes straight from one table is given as the page has it, with its link, unless its cells differ. */
function writerOf(origin: Selection['origins'][number]): (value: SqlValue) => string {
  const written = new Map<SqlValue, string | undefined>();
  origin?.written?.forEach((cell, at) => {
    const value = origin.values[at] ?? null;
    written.set(value, written.has(value) && written.get(value) !== cell ? undefined : cell);
  });
  const isKept = (value: SqlValue, cell: string): boolean =>
    typeof value !== 'number' || cell.includes('](') || /\.\d*0$/.test(cell);
  return (value) => {
    if (value === null) return '';
    const cell = written.get(value);
    if (cell !== undefined && isKept(value, cell)) return cell;
    if (typeof value === 'number')
      return `${Number.isInteger(value) ? value : Number(value.toPrecision(EXACT_DIGITS))}`;
    return typeof value === 'object' ? `(${value.byteLength} bytes)` : escapeInline(`${value}`);
  };
}

function describe({ name, place, rowCount, leftOut, suspects, pages: [on, of] }: Relation, columns: Column[]): string {
  const facts = [
    `${rowCount} ${rowCount === 1 ? 'row' : 'rows'}`,
    of > 1 && (on < of ? `on only ${on} of the ${of} pages` : `from ${of} pages`),
    place && `under ${short(place)}`,
    leftOut.length > 0 && `without ${some(leftOut, MOST_LISTED.rows, short, ', ')}`,
    suspects.length > 0 && `with what may be totals: ${some(suspects, MOST_LISTED.rows, short, ', ')}`,
  ];
  const listed = some(columns, MOST_LISTED.columns, describeColumn, ', ');
  return `${name} (${facts.filter(Boolean).join(', ')})${listed && `: ${listed}`}`;
}

function describeColumn({ name, unit, doubt, isRepeated }: Column): string {
  const shown = /^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
  if (doubt)
    return `${shown} (text, since ${doubt}; number(${shown}, '.') or ',' reads an amount with that decimal mark)`;
  const facts = [
    unit && `in ${unit}`,
    isRepeated && 'a cell that spans rows is in each, so sum it once for each group',
  ];
  return facts.some(Boolean) ? `${shown} (${facts.filter(Boolean).join('; ')})` : shown;
}

function short(text: string): string {
  return JSON.stringify(oneLine(text.slice(0, LONGEST_NAME)));
}

function some<Item>(items: Item[], most: number, show: (item: Item) => string, separator: string): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most).map(show), ...rest].join(separator);
}
