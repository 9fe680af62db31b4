import { sql } from 'kysely';
import { isSqlite } from './catalog.ts';
import type { Database } from './database.ts';

const START_LOCK = 0x6b7002;

/** Nodes that start together do this one at a time, so that only the first makes tables and keys. */
export function startInTurn<T>(db: Database, work: () => Promise<T>): Promise<T> {
  if (isSqlite(db)) return work();
  // It only holds the lock, on a connection of its own, and leaves the writers' turn free for the work.
  const holder = db.transaction().setIsolationLevel('read committed');
  return holder.execute(async (tx) => {
    await sql`select pg_advisory_xact_lock(${sql.lit(START_LOCK)})`.execute(tx);
    return work();
  });
}
