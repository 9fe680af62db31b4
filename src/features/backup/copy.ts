import { setImmediate as yieldTurn } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import { isSqlite, type StoredTable, storedTables } from '../../core/store/catalog.ts';
import type { Database } from '../../core/store/database.ts';
import { appliedMigrations, migrate, rebuildSchema } from '../../core/store/migrate.ts';

type Value = string | number | null;

/** Some rows of one table, in a form that either database takes. */
export interface Batch {
  table: string;
  columns: string[];
  rows: Value[][];
}

/** All that a store holds: the migrations that gave it its shape, and its rows, parents first. */
export interface Contents {
  migrations: string[];
  batches: AsyncIterable<Batch>;
}

const BATCH_ROWS = 500;
const BATCH_CHARACTERS = 2 ** 20;

/** Give it a snapshot, or the rows may not fit together. */
export async function readContents(db: Database): Promise<Contents> {
  async function* batches(): AsyncGenerator<Batch> {
    for (const table of await storedTables(db)) yield* readTable(db, table);
  }
  return { migrations: await appliedMigrations(db), batches: batches() };
}

/** Drops every table and stores `contents` in one transaction, then migrates them to this version. */
export async function replaceContents(db: Database, { migrations, batches }: Contents): Promise<number> {
  let count = 0;
  await db.transaction().execute(async (tx) => {
    await rebuildSchema(tx, migrations);
    for await (const { table, columns, rows } of batches) {
      const values = sql.join(rows.map((row) => sql`(${sql.join(row)})`));
      await sql`insert into ${sql.id(table)} (${list(columns)}) values ${values}`.execute(tx);
      count += rows.length;
    }
    if (!isSqlite(tx)) await advanceCounters(tx);
  });
  await migrate(db);
  return count;
}

async function* readTable(db: Database, { name, columns, key }: StoredTable): AsyncGenerator<Batch> {
  if (key.length === 0) throw new Error(`The table ${name} needs a primary key to be copied.`);
  let after = sql``;
  for (;;) {
    const next = sql`from ${sql.id(name)} ${after} order by ${list(key)}`;
    const limit = columns.includes('sealed') ? await rowsThatFit(db, next) : BATCH_ROWS;
    const { rows } = await sql<Record<string, Value>>`select * ${next} limit ${limit}`.execute(db);
    const last = rows.at(-1);
    if (!last) return;
    yield { table: name, columns, rows: rows.map((row) => columns.map((column) => row[column] ?? null)) };
    after = sql`where (${list(key)}) > (${sql.join(key.map((column) => last[column]))})`;
    // SQLite answers without ever waiting, so other callers would get no turn.
    await yieldTurn();
  }
}

/** One sealed value may be megabytes long, so those rows are measured before they are read. */
async function rowsThatFit(db: Database, next: RawBuilder<unknown>): Promise<number> {
  const { rows } = await sql<{ size: number }>`select octet_length(sealed) as size ${next} limit 100`.execute(db);
  let count = 0;
  for (let total = 0; count < rows.length && total < BATCH_CHARACTERS; count++) total += rows[count]?.size ?? 0;
  return count;
}

/** PostgreSQL's counters do not notice ids that were given to them. */
async function advanceCounters(db: Database): Promise<void> {
  const { rows } = await sql<{ name: string; counted: string }>`
    select table_name as name, column_name as counted from information_schema.columns
    where table_schema = current_schema() and column_default like 'nextval%'`.execute(db);
  for (const { name, counted } of rows) {
    const counter = sql`pg_get_serial_sequence(quote_ident(${name}), ${counted})`;
    await sql`select setval(${counter}, max(${sql.id(counted)})) from ${sql.id(name)}`.execute(db);
  }
}

function list(columns: string[]): RawBuilder<unknown> {
  return sql.join(columns.map((column) => sql.id(column)));
}
