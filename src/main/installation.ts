import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readLocalGateway } from '../client/local-gateway.ts';
import { Secret } from '../contract/secret.ts';
import type { Member } from '../core/identity/members.ts';
import { findBearer, issueToken } from '../core/identity/tokens.ts';
import { Keyring } from '../core/keys/keyring.ts';
import type { Database } from '../core/store/database.ts';
import { makeDurable } from '../core/store/durable.ts';
import { storageFailure } from '../core/store/failure.ts';
import { migrate } from '../core/store/migrate.ts';
import { openSqlite } from '../core/store/sqlite.ts';
import { lockSqlite, startInTurn } from '../core/store/start-lock.ts';
import { ensureOwner } from '../features/members/records.ts';
import { loadMasterKey } from './master-key.ts';
import type { Settings } from './settings.ts';

const DEFAULT_PORT = 8740;

export interface Installation {
  db: Database;
  keyring: Keyring;
  owner: Member;
  ownerToken: Secret;
}

/** The database that the settings name, not yet migrated. Lock its home first. */
export async function openDatabase(settings: Settings): Promise<Database> {
  const { databaseUrl } = settings;
  return databaseUrl
    ? (await import('../core/store/postgres.ts')).openPostgres(databaseUrl)
    : openSqlite(sqliteFile(settings));
}

/**
 * Keeps every other gateway, restore and move away from the SQLite in this home, if that is what the settings name.
 *
 * @returns What lets them back in.
 */
export function lockHome(settings: Settings): () => void {
  mkdirSync(settings.home, { recursive: true, mode: 0o700 });
  return settings.databaseUrl ? () => undefined : lockSqlite(sqliteFile(settings));
}

export function sqliteFile({ home }: Settings): string {
  return join(home, 'keyporter.db');
}

/** Opens the store and the vault. First start makes the key, the owner and a workspace without asking anything. */
export async function openInstallation(settings: Settings): Promise<Installation> {
  const db = await openDatabase(settings);
  try {
    const keyring = await startInTurn(db, async () => {
      await migrate(db);
      return Keyring.open(db, await loadMasterKey(settings, db));
    });
    const installation = await db.transaction().execute(async (tx) => {
      const { owner, firstStart } = await ensureOwner(tx, keyring);
      return { db, keyring, owner, ownerToken: await ownerTokenOf(tx, settings, owner, firstStart) };
    });
    await makeDurable(db);
    return installation;
  } catch (error) {
    await db.destroy();
    throw storageFailure(error) ?? error;
  }
}

/** An installation keeps the default that it was made with, as its clients' settings name that port. */
export async function portOf({ port }: Settings, db: Database): Promise<number> {
  return port ?? (await db.selectFrom('installation').selectAll().executeTakeFirst())?.defaultPort ?? DEFAULT_PORT;
}

/** Whoever holds the database and the master key is the owner, so a lost token is simply replaced. */
async function ownerTokenOf(db: Database, settings: Settings, owner: Member, firstStart: boolean): Promise<Secret> {
  const saved = readLocalGateway(settings.home)?.token;
  for (const token of [saved ? new Secret(saved) : undefined, settings.ownerToken]) {
    const bearer = token && (await findBearer(db, token));
    if (token && bearer?.member.id === owner.id && !bearer.agent) return token;
  }
  const token = firstStart ? settings.ownerToken : undefined;
  return (await issueToken(db, { memberId: owner.id, name: 'Command line on the gateway', token })).token;
}
