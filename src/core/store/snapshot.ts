import { sql } from 'kysely';
import { isSqlite } from './catalog.ts';
import type { Database } from './database.ts';
import { makeDurable } from './durable.ts';
import { openSqlite, sqliteFileOf } from './sqlite.ts';

/** The store as it was at one moment, for reading only. */
export interface Snapshot {
  db: Database;
  close(): Promise<void>;
}

/** Writers go on meanwhile. Close it soon: until then, the database must keep every row that they replace. */
export async function openSnapshot(db: Database): Promise<Snapshot> {
  if (!isSqlite(db)) {
    const tx = await db.startTransaction().setIsolationLevel('repeatable read').setAccessMode('read only').execute();
    return { db: tx, close: () => tx.rollback().execute() };
  }
  // A snapshot must not show what a loss of power could still undo.
  await makeDurable(db);
  const second = openSqlite(await sqliteFileOf(db));
  await sql`begin deferred`.execute(second);
  return { db: second, close: () => second.destroy() };
}
