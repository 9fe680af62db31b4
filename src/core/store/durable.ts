import { access, open } from 'node:fs/promises';
import { sql } from 'kysely';
import { KeyporterError } from '../../contract/errors.ts';
import { isSqlite } from './catalog.ts';
import type { Database } from './database.ts';
import { BUSY_TIMEOUT_MS, sqliteFileOf } from './sqlite.ts';

const RETRY_MS = 1000;
const waitingToForget = new WeakSet<Database>();

/**
 * Makes all that has been committed survive a loss of power. A commit alone reaches only the operating system, which
 * spares each read a wait for the disk. PostgreSQL waits for it at every commit.
 */
export async function makeDurable(db: Database): Promise<void> {
  if (!isSqlite(db)) return;
  const file = await sqliteFileOf(db);
  // The main file is only looked at: closing it would drop this process's locks on it.
  const log = await access(file)
    .then(() => open(`${file}-wal`, 'r+'))
    .catch((cause: NodeJS.ErrnoException) => {
      if (cause.code !== 'ENOENT') throw cause;
      const detail = `${file} has been moved or deleted. Put it back, or stop the gateway and run \`keyporter restore\`.`;
      throw new KeyporterError('storage_unavailable', detail, { cause });
    });
  await log.datasync().finally(() => log.close());
}

/**
 * SQLite overwrites deleted rows, but its log keeps the earlier pages until it is emptied. While a backup is reading
 * those pages, that is tried again every second.
 */
export async function forgetDeleted(db: Database): Promise<void> {
  if (!isSqlite(db) || (await emptyLog(db)) || waitingToForget.has(db)) return;
  waitingToForget.add(db);
  setTimeout(() => {
    waitingToForget.delete(db);
    // If the store has closed, the next start does it.
    forgetDeleted(db).catch(() => undefined);
  }, RETRY_MS).unref();
}

/** It must not wait for a reader: that would stop the whole process, the reader included. */
function emptyLog(db: Database): Promise<boolean> {
  return db.connection().execute(async (connection) => {
    await sql`pragma busy_timeout = 0`.execute(connection);
    try {
      const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(connection);
      return rows[0]?.busy === 0;
    } finally {
      await sql`pragma busy_timeout = ${sql.lit(BUSY_TIMEOUT_MS)}`.execute(connection);
    }
  });
}
