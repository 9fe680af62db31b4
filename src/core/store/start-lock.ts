import { closeSync, existsSync, openSync } from 'node:fs';
import { sql } from 'kysely';
import Libsql from 'libsql';
import { KeyporterError } from '../../contract/errors.ts';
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

/**
 * Takes the right to be the one program that serves or replaces a SQLite database. The operating system holds the
 * lock, so it ends with the process, however that ends.
 *
 * @returns What gives it up.
 */
export function lockSqlite(file: string): () => void {
  const path = `${file}.lock`;
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const lock = new Libsql(path);
  try {
    lock.exec('pragma busy_timeout = 200; pragma journal_mode = off; begin exclusive');
  } catch (error) {
    lock.close();
    if ((error as NodeJS.ErrnoException).code !== 'SQLITE_BUSY') throw error;
    throw new KeyporterError(
      'conflict',
      `A gateway is using this database (${file}), and nothing was changed. Stop it first, or set another KEYPORTER_HOME. Several gateways can share only PostgreSQL.`,
    );
  }
  return () => void lock.close();
}
