import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { sql } from 'kysely';
import type { Moved } from '../cli/commands/backup.ts';
import { KeyporterError } from '../contract/errors.ts';
import { Keyring } from '../core/keys/keyring.ts';
import { storedTables } from '../core/store/catalog.ts';
import { forgetGateways } from '../core/store/claims.ts';
import type { Database } from '../core/store/database.ts';
import { storageFailure } from '../core/store/failure.ts';
import { migrate } from '../core/store/migrate.ts';
import { startInTurn } from '../core/store/start-lock.ts';
import { readContents, replaceContents } from '../features/backup/copy.ts';
import { lockHome, openDatabase, sqliteFile } from './installation.ts';
import { masterSourceOf } from './master-key.ts';
import { readSettings, type Settings } from './settings.ts';

/** Copies the stopped installation in KEYPORTER_HOME into the empty database at KEYPORTER_DATABASE_URL. */
export async function moveToPostgres(env = process.env): Promise<Moved> {
  const settings = readSettings(env);
  const from = sqliteFile(settings);
  if (!settings.databaseUrl) {
    throw new KeyporterError('invalid_setting', 'Set KEYPORTER_DATABASE_URL to the empty database to move to.');
  }
  if (!existsSync(from)) {
    throw new KeyporterError('not_found', `There is no ${from}. Set KEYPORTER_HOME to the installation's folder.`);
  }
  const unlock = lockHome({ ...settings, databaseUrl: undefined });
  const source = await openDatabase({ ...settings, databaseUrl: undefined });
  const target = await openDatabase(settings);
  try {
    const rows = await startInTurn(target, () => copy(settings, source, target));
    return { rows, from, masterKey: masterSourceOf(settings).name };
  } catch (error) {
    throw storageFailure(error) ?? error;
  } finally {
    await Promise.all([source.destroy(), target.destroy()]).finally(unlock);
  }
}

async function copy(settings: Settings, source: Database, target: Database): Promise<number> {
  if ((await storedTables(target)).length > 0) {
    throw new KeyporterError(
      'conflict',
      'The database at KEYPORTER_DATABASE_URL is not empty, and nothing was changed. Make a new one with `createdb`.',
    );
  }
  await migrate(source);
  await Keyring.open(source, masterSourceOf(settings));
  const rows = await replaceContents(target, await readContents(source));
  if ((await digestOf(source)) !== (await digestOf(target))) {
    throw new KeyporterError(
      'conflict',
      'The copy differs from the original, which is unchanged. Stop whatever uses either, and move to a new empty database.',
    );
  }
  await forgetGateways(target);
  await sql`analyze`.execute(target);
  return rows;
}

/** Of every value of every row. Both databases give their tables and rows in the same order. */
async function digestOf(db: Database): Promise<string> {
  const hash = createHash('sha256');
  for await (const { table, rows } of (await readContents(db)).batches) {
    for (const row of rows) hash.update(JSON.stringify([table, row]));
  }
  return hash.digest('hex');
}
