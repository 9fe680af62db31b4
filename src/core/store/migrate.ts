import { type Migration, Migrator, sql } from 'kysely';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { storedTables } from './catalog.ts';
import type { Database } from './database.ts';
import { guardSealedTables } from './key-guard.ts';
import * as access from './migrations/001-access.ts';
import * as members from './migrations/002-members.ts';
import * as runner from './migrations/003-runner.ts';
import * as requests from './migrations/004-requests.ts';
import * as transcripts from './migrations/005-transcripts.ts';
import * as personas from './migrations/006-personas.ts';
import * as operations from './migrations/007-operations.ts';
import * as nodes from './migrations/008-nodes.ts';
import * as conversations from './migrations/009-conversations.ts';
import * as channels from './migrations/010-channels.ts';
import * as claims from './migrations/011-claims.ts';
import * as signIns from './migrations/012-sign-ins.ts';
import * as templates from './migrations/013-templates.ts';
import * as files from './migrations/014-files.ts';
import * as writes from './migrations/015-writes.ts';
import * as logins from './migrations/016-logins.ts';
import * as passkeys from './migrations/017-passkeys.ts';
import * as models from './migrations/018-models.ts';
import * as clients from './migrations/019-clients.ts';
import * as privateHosts from './migrations/020-private-hosts.ts';
import * as provenLogins from './migrations/021-proven-logins.ts';
import * as runs from './migrations/022-runs.ts';
import * as channelFaults from './migrations/023-channel-faults.ts';
import * as reads from './migrations/024-reads.ts';
import * as procedures from './migrations/025-procedures.ts';

/** A released migration is never edited: a change is a new entry. */
const MIGRATIONS: Record<string, Migration> = {
  '001-access': access,
  '002-members': members,
  '003-runner': runner,
  '004-requests': requests,
  '005-transcripts': transcripts,
  '006-personas': personas,
  '007-operations': operations,
  '008-nodes': nodes,
  '009-conversations': conversations,
  '010-channels': channels,
  '011-claims': claims,
  '012-sign-ins': signIns,
  '013-templates': templates,
  '014-files': files,
  '015-writes': writes,
  '016-logins': logins,
  '017-passkeys': passkeys,
  '018-models': models,
  '019-clients': clients,
  '020-private-hosts': privateHosts,
  '021-proven-logins': provenLogins,
  '022-runs': runs,
  '023-channel-faults': channelFaults,
  '024-reads': reads,
  '025-procedures': procedures,
};

/** Brings the schema up to date, all or nothing. A database that a newer version wrote is left untouched. */
export async function migrate(db: Database): Promise<void> {
  const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
  const { error } = await migrator.migrateToLatest();
  if (error instanceof Error && /previously executed migration .* is missing/.test(error.message)) throw tooNew();
  if (error) throw error;
  await guardSealedTables(db);
}

export async function appliedMigrations(db: Database): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select name from kysely_migration order by name`.execute(db);
  return rows.map(({ name }) => name);
}

export function ensureKnown(migrations: string[]): void {
  if (!migrations.every((name) => Object.hasOwn(MIGRATIONS, name))) throw tooNew();
}

/** Drops every table, and makes the empty ones that a version with just these migrations had. Run it in a transaction. */
export async function rebuildSchema(tx: Database, migrations: string[]): Promise<void> {
  ensureKnown(migrations);
  for (const { name } of (await storedTables(tx)).reverse()) await tx.schema.dropTable(name).execute();
  // The migrator cannot join a transaction, so its record is written here.
  await sql`drop table if exists kysely_migration`.execute(tx);
  await sql`create table kysely_migration (name varchar(255) primary key, timestamp varchar(255) not null)`.execute(tx);
  for (const name of migrations) {
    await MIGRATIONS[name]?.up(tx);
    await sql`insert into kysely_migration values (${name}, ${timestamp()})`.execute(tx);
  }
}

function tooNew(): KeyporterError {
  return new KeyporterError(
    'database_too_new',
    'This data was written by a newer Keyporter. Upgrade Keyporter, or restore a backup from this version.',
  );
}
