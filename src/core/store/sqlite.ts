import { closeSync, existsSync, openSync } from 'node:fs';
import { Kysely, SqliteAdapter, type SqliteDatabase, SqliteDialect, type SqliteStatement, sql } from 'kysely';
import Libsql from 'libsql';
import { LRUCache } from 'lru-cache';
import type { Database } from './database.ts';
import { escapeNuls, restoreNuls } from './nul.ts';

export const BUSY_TIMEOUT_MS = 5000;

/** SQLite can roll back schema changes, which Kysely does not assume. A migration cut short must leave nothing. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

class Dialect extends SqliteDialect {
  override createAdapter(): SqliteAdapter {
    return new TransactionalAdapter();
  }
}

export function openSqlite(file: string): Database {
  // SQLite gives its journal files the mode of the main file, so that one is made owner-only first.
  // One that exists is left alone: closing it would drop the locks of this process's other connections.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  const sqlite = new Libsql(file);
  sqlite.exec(`
    pragma busy_timeout = ${BUSY_TIMEOUT_MS};
    pragma journal_mode = wal;
    pragma synchronous = normal;
    pragma foreign_keys = on;
    pragma secure_delete = on;
  `);
  return new Kysely({ dialect: new Dialect({ database: adapt(sqlite) }) });
}

export async function sqliteFileOf(db: Database): Promise<string> {
  const { rows } = await sql<{ file: string }>`select file from pragma_database_list where name = 'main'`.execute(db);
  return rows[0]?.file ?? '';
}

function adapt(sqlite: Libsql.Database): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({ max: 500, memoMethod: (text) => prepare(sqlite, text) });
  return {
    // After a full disk SQLite has rolled back by itself, and a second rollback's error would hide the cause.
    prepare: (text) => statements.memo(text === 'rollback' && !sqlite.inTransaction ? 'select 1' : text),
    close() {
      // libsql keeps the connection, and so its transaction, until its statements have been collected.
      if (sqlite.inTransaction) sqlite.exec('rollback');
      sqlite.close();
    },
  };
}

function prepare(sqlite: Libsql.Database, text: string): SqliteStatement {
  // A transaction that reads first cannot wait for another process's write lock later, so it takes it at once.
  const statement = sqlite.prepare(text === 'begin' ? 'begin immediate' : text);
  return {
    reader: statement.columns().length > 0,
    all: (parameters) => statement.all(bindable(parameters)).map(restored),
    run: (parameters) => statement.run(bindable(parameters)),
    iterate: (parameters) => statement.iterate(bindable(parameters)),
  };
}

/** libsql aborts the whole process on a value that it cannot bind, so anything unexpected stops here. */
function bindable(parameters: readonly unknown[]): readonly unknown[] {
  for (const value of parameters) {
    if (value !== null && typeof value !== 'string' && typeof value !== 'number') {
      throw new TypeError(`SQLite cannot bind a value of type ${typeof value}`);
    }
  }
  return parameters.map(escapeNuls);
}

function restored(found: unknown): unknown {
  const row = found as Record<string, unknown>;
  for (const column in row) {
    const value = row[column];
    if (typeof value === 'string') row[column] = restoreNuls(value);
  }
  return row;
}
