import type { Kysely } from 'kysely';
import type { Tables } from './tables.ts';

/** The store, or a transaction on it. Queries keep to SQL that both SQLite and PostgreSQL run. */
export type Database = Kysely<Tables>;

/** Runs `work` atomically, joining the caller's transaction if there is one. It must use only the handle given. */
export function atomically<T>(db: Database, work: (transaction: Database) => Promise<T>): Promise<T> {
  return db.isTransaction ? work(db) : db.transaction().execute(work);
}
