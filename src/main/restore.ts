import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Restored, RestoreOptions } from '../cli/commands/backup.ts';
import { KeyporterError } from '../contract/errors.ts';
import { timestamp } from '../contract/stamps.ts';
import { MasterKeys } from '../core/keys/master-keys.ts';
import { isSqlite, storedTables } from '../core/store/catalog.ts';
import { forgetGateways, SILENT_MS } from '../core/store/claims.ts';
import type { Database } from '../core/store/database.ts';
import { forgetDeleted, makeDurable } from '../core/store/durable.ts';
import { storageFailure } from '../core/store/failure.ts';
import { replaceContents } from '../features/backup/copy.ts';
import { type Backup, readBackup } from '../features/backup/format.ts';
import { lockHome, openDatabase } from './installation.ts';
import { masterSourceOf } from './master-key.ts';
import { readSettings, type Settings } from './settings.ts';

/** Puts a backup into the database that `serve` would open under the same settings. All of it, or nothing. */
export async function restore(file: string, options: RestoreOptions, env = process.env): Promise<Restored> {
  const settings = readSettings(env);
  const backup = await readBackup(linesOf(file), new MasterKeys(masterSourceOf(settings)));
  const rows = await (options.check ? countRows(backup) : store(backup, settings, options)).catch((error: unknown) => {
    throw storageFailure(error) ?? error;
  });
  return { rows, version: backup.version, createdAt: backup.createdAt };
}

async function* linesOf(file: string): AsyncGenerator<string> {
  const input = file === '-' ? process.stdin : createReadStream(file);
  try {
    yield* createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new KeyporterError('invalid_request', `${file} cannot be read (${code}). Check its path.`);
  }
}

async function countRows({ batches }: Backup): Promise<number> {
  let count = 0;
  for await (const { rows } of batches) count += rows.length;
  return count;
}

async function store(backup: Backup, settings: Settings, { replace }: RestoreOptions): Promise<number> {
  const unlock = lockHome(settings);
  const db = await openDatabase(settings);
  try {
    await ensureReplaceable(db, replace);
    const rows = await replaceContents(db, backup);
    await forgetGateways(db);
    await makeDurable(db);
    await forgetDeleted(db);
    return rows;
  } finally {
    await db.destroy().finally(unlock);
  }
}

async function ensureReplaceable(db: Database, replace = false): Promise<void> {
  const tables = (await storedTables(db)).map(({ name }) => name);
  if (tables.length === 0) return;
  if (!tables.includes('vault')) {
    throw new KeyporterError(
      'conflict',
      "This database has tables that are not Keyporter's. Restore into an empty one.",
    );
  }
  const running = db.selectFrom('gateways').select('id').where('seenAt', '>', timestamp(-SILENT_MS));
  if (!isSqlite(db) && tables.includes('gateways') && (await running.executeTakeFirst())) {
    throw new KeyporterError(
      'conflict',
      'A gateway is using this database, and nothing was changed. Stop every node first; one that was killed counts as running for 10 s.',
    );
  }
  if (!replace) {
    throw new KeyporterError(
      'conflict',
      'There is an installation here already, and nothing was changed. Add --replace to delete all its data, or restore into another KEYPORTER_HOME.',
    );
  }
}
