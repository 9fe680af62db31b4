import type { Kysely } from 'kysely';
import { type RawBuilder, sql } from 'kysely';
import { timestamp } from '../../contract/time.ts';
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
