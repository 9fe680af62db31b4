import {
  type Expression,
  expressionBuilder,
  type Insertable,
  type Kysely,
  type RawBuilder,
  type Selectable,
  type SelectQueryBuilder,
  type SqlBool,
  sql,
} from 'kysely';
import { timestamp } from '../../contract/stamps.ts';
import type { Tables } from './tables.ts';

/** The store, or a transaction on it. Queries keep to SQL that both SQLite and PostgreSQL run. */
export type Database = Kysely<Tables>;

/** Runs `work` atomically, joining the caller's transaction if there is one. It must use only the handle given. */
export function atomically<T>(db: Database, work: (transaction: Database) => Promise<T>): Promise<T> {
  return db.isTransaction ? work(db) : db.transaction().execute(work);
}

/**
 * The ids for an `in` list that is asked for again and again. Each length is a statement of its own, which SQLite's
 * adapter keeps prepared, so the last id is repeated up to a power of two.
 */
export function idList(ids: readonly string[]): string[] {
  // PostgreSQL takes no empty list.
  if (ids.length === 0) return [''];
  const length = 2 ** Math.ceil(Math.log2(ids.length));
  return Array.from({ length }, (_, index) => ids[Math.min(index, ids.length - 1)] as string);
}

/** Nodes' clocks may differ by this much. */
const CLOCK_SLACK_MS = 10_000;

/** Whether a stored deadline has come. One that is further off than it can have been set means that the clock was set back. */
export function hasPassed(column: string, longestMs: number): RawBuilder<boolean> {
  return sql`(${sql.ref(column)} <= ${timestamp()} or ${sql.ref(column)} > ${timestamp(longestMs + CLOCK_SLACK_MS)})`;
}

type Table = keyof Tables;

/** The rows whose columns have these values. */
type Like<Name extends Table> = Partial<Selectable<Tables[Name]>>;

export function findRow<Name extends Table>(
  db: Database,
  table: Name,
  like: Like<Name>,
): Promise<Selectable<Tables[Name]> | undefined> {
  return untyped(db).selectFrom<string>(table).selectAll().where(matching(like)).executeTakeFirst() as never;
}

/** For a row that must be there. */
export function getRow<Name extends Table>(
  db: Database,
  table: Name,
  like: Like<Name>,
): Promise<Selectable<Tables[Name]>> {
  return untyped(db).selectFrom<string>(table).selectAll().where(matching(like)).executeTakeFirstOrThrow() as never;
}

export async function insertRow<Name extends Table>(
  db: Database,
  table: Name,
  row: Insertable<Tables[Name]>,
): Promise<void> {
  await untyped(db).insertInto<string>(table).values(row).execute();
}

/** Says whether it was new. */
export async function insertIfNew<Name extends Table>(
  db: Database,
  table: Name,
  row: Insertable<Tables[Name]>,
): Promise<boolean> {
  const insertion = untyped(db).insertInto<string>(table).values(row);
  return (
    (await insertion.onConflict((conflict) => conflict.doNothing()).executeTakeFirst()).numInsertedOrUpdatedRows === 1n
  );
}

/** Inserts a row, or gives these values to the one that has its id. */
export async function putRow<Name extends Table>(
  db: Database,
  table: Name,
  row: Insertable<Tables[Name]>,
): Promise<void> {
  const insertion = untyped(db).insertInto<string>(table).values(row);
  await insertion.onConflict((conflict) => conflict.column('id' as never).doUpdateSet(row)).execute();
}

/** Says whether there were any, so it serves as a compare-and-swap. */
export async function updateRows<Name extends Table>(
  db: Database,
  table: Name,
  like: Like<Name>,
  values: Like<Name>,
): Promise<boolean> {
  return (
    (await untyped(db).updateTable<string>(table).set(values).where(matching(like)).executeTakeFirst()).numUpdatedRows >
    0n
  );
}

/** Says whether there were any. */
export async function deleteRows<Name extends Table>(db: Database, table: Name, like: Like<Name>): Promise<boolean> {
  return (await untyped(db).deleteFrom<string>(table).where(matching(like)).executeTakeFirst()).numDeletedRows > 0n;
}

export async function countRows<Name extends Table>(query: SelectQueryBuilder<Tables, Name, object>): Promise<number> {
  const counted = (await query.select(sql`count(*)`.as('count')).executeTakeFirstOrThrow()) as { count: unknown };
  return Number(counted.count);
}

/** Kysely would leave out a column whose value is undefined, and so match more rows. */
function matching(like: object): Expression<SqlBool> {
  if (Object.values(like).includes(undefined)) throw new TypeError('A column to match has no value.');
  return expressionBuilder<Record<string, object>, string>().and(like);
}

/** Kysely cannot type a query on a table that is a type parameter. The functions above do. */
function untyped(db: Database): Kysely<Record<string, object>> {
  return db as never;
}
