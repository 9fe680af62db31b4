import { KeyporterError } from '../contract/errors.ts';
import { newId } from '../contract/ids.ts';
import { Secret } from '../contract/secret.ts';
import { timestamp } from '../contract/time.ts';
import type { Database } from '../store/database.ts';
import type { DataKeyRow, SealedRow, Tables } from '../store/tables.ts';
import { exportKey, generateKey, importKey, type Key } from '../vault/key.ts';
import { type Binding, damaged, keyIdOf, seal, unseal } from '../vault/seal.ts';

/** The tables that hold sealed values. */
export type SealedTable = { [Name in keyof Tables]: Tables[Name] extends SealedRow ? Name : never }[keyof Tables];
type Place = Omit<SealedRow, 'sealed'>;

/**
 * Seals and opens stored values with their workspace's data key.
 *
 * It may read the store, so call it before or after a transaction, never inside one.
 */
export class Keyring {
  readonly #db: Database;
  readonly #master: Key;
  readonly #dataKeys = new Map<string, Key>();

  private constructor(db: Database, master: Key) {
    this.#db = db;
    this.#master = master;
  }

  /** Refuses a master key that does not open this database, before anything could be written under it. */
  static async open(db: Database, master: Key): Promise<Keyring> {
    const keyring = new Keyring(db, master);
    await keyring.verify();
    return keyring;
  }

  async verify(): Promise<void> {
    const any = await this.#db.selectFrom('dataKeys').selectAll().limit(1).executeTakeFirst();
    if (any) this.#unwrap(any);
  }

  /** A fresh data key, for the caller to insert along with its workspace. */
  newDataKey(workspaceId: string): DataKeyRow {
    const key = generateKey(newId('key'));
    const place = { id: key.id, workspaceId };
    return {
      ...place,
      retired: 0,
      sealed: seal(this.#master, bindingOf('dataKeys', place), exportKey(key)),
      createdAt: timestamp(),
    };
  }

  async seal(table: SealedTable, place: Place, value: Secret<unknown>): Promise<string> {
    const row = await this.#db
      .selectFrom('dataKeys')
      .selectAll()
      .where('workspaceId', '=', place.workspaceId)
      .orderBy('createdAt', 'desc')
      .limit(1)
      .executeTakeFirstOrThrow();
    const key = this.#dataKeys.get(row.id) ?? this.#unwrap(row);
    return seal(key, bindingOf(table, place), new Secret(JSON.stringify(value.reveal())));
  }

  async unseal<T>(table: SealedTable, row: SealedRow): Promise<Secret<T>> {
    const binding = bindingOf(table, row);
    const keyId = keyIdOf(row.sealed);
    const key = this.#dataKeys.get(keyId) ?? (await this.#load(keyId, binding));
    return new Secret(JSON.parse(unseal(key, binding, row.sealed).reveal()) as T);
  }

  async #load(keyId: string, wantedFor: Binding): Promise<Key> {
    const row = await this.#db.selectFrom('dataKeys').selectAll().where('id', '=', keyId).executeTakeFirst();
    if (!row) throw damaged(wantedFor);
    return this.#unwrap(row);
  }

  #unwrap(row: DataKeyRow): Key {
    try {
      const key = importKey(row.id, unseal(this.#master, bindingOf('dataKeys', row), row.sealed));
      this.#dataKeys.set(row.id, key);
      return key;
    } catch {
      throw new KeyporterError(
        'master_key_wrong',
        'This master key does not open the vault, and nothing was changed. Put back the key that this installation ' +
          'was made with: master.key in KEYPORTER_HOME, KEYPORTER_MASTER_KEY or KEYPORTER_MASTER_KEY_FILE.',
      );
    }
  }
}

/** Whether any master key has been used with this database yet. */
export async function hasVault(db: Database): Promise<boolean> {
  return (await db.selectFrom('dataKeys').select('id').limit(1).executeTakeFirst()) !== undefined;
}

function bindingOf(table: SealedTable, { id, workspaceId }: Place): Binding {
  return { workspaceId, purpose: table, rowId: id };
}
