import { execFileSync } from 'node:child_process';
import { openDatabase } from '../../src/main/installation.ts';
import { readSettings } from '../../src/main/settings.ts';
import { createDatabase, program } from './postgres.ts';

/** For a test of what only SQLite has, such as its file. It stays on SQLite whatever TEST_STORE says. */
export const ON_SQLITE = { KEYPORTER_DATABASE_URL: '' };

const databasesByHome = new Map<string, Promise<string>>();

/** The settings of the installation in a home. With TEST_STORE=postgres, each home has a database of its own. */
export async function installationIn(home: string) {
  const server = process.env.TEST_POSTGRES_URL;
  if (server && !databasesByHome.has(home)) databasesByHome.set(home, createDatabase(server));
  return { KEYPORTER_HOME: home, KEYPORTER_DATABASE_URL: (await databasesByHome.get(home)) ?? '' };
}

/** The database of a stopped gateway. The caller destroys it. */
export async function databaseIn(home: string) {
  return openDatabase(readSettings(await installationIn(home)));
}

/** Every row of a PostgreSQL database, with text in binary columns left readable. */
export function dump(url: string) {
  const env = { ...process.env, PGOPTIONS: '-c bytea_output=escape' };
  return execFileSync(program('pg_dump'), ['--data-only', url], { env, encoding: 'utf8', maxBuffer: 2 ** 30 });
}
