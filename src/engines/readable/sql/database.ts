import initSqlite, { type Database, type Sqlite3Static, type SqlValue } from '@sqlite.org/sqlite-wasm';
import { SQL_LIMITS } from '../limits.ts';
import type { Column } from './columns.ts';
import { addFunctions } from './functions.ts';
import type { Relation } from './relations.ts';

/** What a query gave. */
export interface Selection {
  names: string[];
  rows: SqlValue[][];
  /** For each of its columns, the one that it gives unchanged. */
  origins: (Relation['columns'][number] | undefined)[];
  /** The tables that it read, with the names of the columns. */
  read: Map<Relation, Set<string>>;
}

/** The query is at fault, and this says how. */
export class QueryFault extends Error {}

const PAGES_PER_MB = 16;
const STEPS_BETWEEN_LOOKS = 10_000;

let loading: Promise<Sqlite3Static> | undefined;

/** As WebAssembly, SQLite has no way to a file, and no memory but what it is given. */
export function loadSqlite(): Promise<Sqlite3Static> {
  const size = { initial: 16 * PAGES_PER_MB, maximum: SQL_LIMITS.memoryMb * PAGES_PER_MB };
  // It would print a query that fails.
  Object.assign(globalThis, { sqlite3ApiConfig: { warn() {}, error() {} } });
  loading ??= initSqlite({ wasmMemory: new WebAssembly.Memory(size), printErr() {} } as object);
  return loading;
}

/** Runs one SELECT in a database that lasts no longer. */
export async function select(relations: Relation[], sql: string): Promise<Selection> {
  const sqlite = await loadSqlite();
  const { capi } = sqlite;
  const db = new sqlite.oo1.DB(':memory:');
  try {
    const columns = relations.flatMap((relation) => relation.columns);
    for (const relation of relations)
      if (new RegExp(`\\b${relation.name}\\b`, 'i').test(sql)) fill(db, relation, columns);
    addFunctions(sqlite, db);
    const read = confine(sqlite, db, relations);
    const statement = db.prepare(sql);
    const isAlone = /^(?:[\s;]|--.*|\/\*[^*]*\*\/)*$/.test(sql.slice(capi.sqlite3_sql(statement).length));
    if (!isAlone || statement.columnCount === 0) throw new QueryFault('Give one SELECT, and nothing else');
    ensureTruthUnquoted(sql, read);
    const names = statement.getColumnNames();
    const origins = names.map((_, at) => columns[Number(/\d+$/.exec(declaredType(sqlite, statement, at))) - 1]);
    const rows: SqlValue[][] = [];
    let size = 0;
    while (statement.step()) {
      const row = statement.get([]);
      size += row.reduce<number>((sum, value) => sum + 8 + ((value as string)?.length ?? 0), 0);
      if (size > SQL_LIMITS.resultCharacters) throw new QueryFault('Its result is too large. Add a LIMIT');
      rows.push(row);
    }
    return { names, rows, origins, read };
  } catch (error) {
    if (!(error instanceof sqlite.SQLite3Error || error instanceof sqlite.WasmAllocError)) throw error;
    const causes: Record<number, string> = {
      [capi.SQLITE_AUTH]: 'Give one SELECT, and nothing else',
      [capi.SQLITE_INTERRUPT]: `It took over ${SQL_LIMITS.deadlineMs / 1000} s`,
      [capi.SQLITE_NOMEM]: `It took over ${SQL_LIMITS.memoryMb} MB`,
    };
    const { resultCode = capi.SQLITE_NOMEM, message } = error as { resultCode?: number; message: string };
    throw new QueryFault(causes[resultCode] ?? message.replace(/^.*?result code \d+: /, ''));
  } finally {
    db.close();
  }
}

/** No number equals the text 'true', so such a query would find nothing. */
function ensureTruthUnquoted(sql: string, read: Selection['read']): void {
  const used = [...read].flatMap(([{ columns }, names]) => columns.filter(({ name }) => names.has(name)));
  const truth = used.find(({ isBoolean }) => isBoolean);
  const isCompared = /(?:[=>]|\b(?:is|not|like|when|in ?\())\s*['"](?:true|false)['"]|'(?:true|false)'\s*[=<!]/i.test(
    sql,
  );
  if (truth && isCompared && !used.some(({ values }) => values.some((value) => /^(?:true|false)$/i.test(`${value}`))))
    throw new QueryFault('A column of true and false holds 1 and 0. Write true and false without quotes');
}

function declaredType({ capi }: Sqlite3Static, statement: unknown, at: number): string {
  const untyped = capi as unknown as { sqlite3_column_decltype(statement: unknown, at: number): string | null };
  return untyped.sqlite3_column_decltype(statement, at) ?? '';
}

/** A column's declared type ends in its number among `all`, by which a result's column is traced back to it. */
function fill(db: Database, { name, columns, rowCount }: Relation, all: Column[]): void {
  const define = (column: Column): string =>
    `"${column.name.replaceAll('"', '""')}" ${column.type}_${all.indexOf(column) + 1} ${collationOf(column)}`;
  db.exec(`create table ${name} (${columns.map(define).join(', ') || 'value'})`);
  if (columns.length === 0) return;
  const insert = db.prepare(`insert into ${name} values (${columns.map(() => '?').join(', ')})`);
  db.transaction(() => {
    for (let row = 0; row < rowCount; row++) insert.bind(columns.map(({ values }) => values[row] ?? null)).stepReset();
  });
  insert.finalize();
}

/** An agent that has not seen the rows cannot know whether they say "Paid" or "paid". */
function collationOf({ type, values }: Column): string {
  if (type !== 'TEXT') return '';
  const folded = new Set(values.map((value) => (value as string | null)?.toLowerCase()));
  return folded.size === new Set(values).size ? 'collate nocase' : '';
}

/** Lets the connection read its tables for a while, and do nothing else. */
function confine({ capi }: Sqlite3Static, db: Database, relations: Relation[]): Selection['read'] {
  const read: Selection['read'] = new Map();
  const allowed: number[] = [capi.SQLITE_SELECT, capi.SQLITE_READ, capi.SQLITE_FUNCTION, capi.SQLITE_RECURSIVE];
  capi.sqlite3_set_authorizer(
    db,
    (_, action, table, column) => {
      const relation = action === capi.SQLITE_READ && relations.find(({ name }) => name === `${table}`.toLowerCase());
      if (relation) read.set(relation, (read.get(relation) ?? new Set<string>()).add(`${column}`));
      return allowed.includes(action) ? capi.SQLITE_OK : capi.SQLITE_DENY;
    },
    0,
  );
  const deadline = performance.now() + SQL_LIMITS.deadlineMs;
  capi.sqlite3_progress_handler(db, STEPS_BETWEEN_LOOKS, () => Number(performance.now() > deadline), 0);
  return read;
}
