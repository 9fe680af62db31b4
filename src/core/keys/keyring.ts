import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { signAuditWith } from '../audit/writer.ts';
import { atomically, type Database, insertIfNew, insertRow } from '../store/database.ts';
import type { RowKey, SealedRow, SealedTable, Tables } from '../store/tables.ts';
import { generateKey, type Key, type MasterSource } from '../vault/key.ts';
import { type Binding, damaged, keyIdOf, seal, unseal } from '../vault/seal.ts';
import { MasterKeys, wrap } from './master-keys.ts';
import { lockVault, readVault, VAULT_BINDING } from './vault-row.ts';

/** Seals and opens stored values with their workspace's data key. Inside a transaction, give it that as `db`. */
export class Keyring {
  readonly masters: MasterKeys;
  readonly #db: Database;
  readonly #dataKeys = new Map<string, Key>();

  private constructor(db: Database, source: MasterSource) {
    this.#db = db;
    this.masters = new MasterKeys(source);
  }

  /** Refuses a master key that does not open this database, before anything could be written under it. */
  static async open(db: Database, source: MasterSource): Promise<Keyring> {
    const keyring = new Keyring(db, source);
    const [first] = await keyring.masters.read();
    if (!(await hasVault(db))) {
      await insertIfNew(db, 'vault', { id: 'audit', sealed: wrap(first, VAULT_BINDING, generateKey('audit')) });
    }
    await signAuditWith(db, await keyring.auditKey());
    return keyring;
  }

  async verify(): Promise<void> {
    await this.auditKey();
  }

  async auditKey(): Promise<Key> {
    return this.masters.unwrap(VAULT_BINDING, (await readVault(this.#db)).sealed);
  }

  /** Stores a fresh data key, which seals the workspace's values from now on. It may join a transaction. */
  addDataKey(db: Database, workspaceId: string): Promise<void> {
    return atomically(db, async (tx) => {
      await lockVault(tx);
      const key = generateKey(newId('key'));
      const place = { id: key.id, workspaceId };
      // It must sort last even if this node's clock is behind.
      const behindMs = Date.parse((await newestKey(tx, workspaceId))?.createdAt ?? timestamp()) - Date.now();
      const createdAt = timestamp(Math.max(0, behindMs + 1));
      await insertRow(tx, 'dataKeys', {
        ...place,
        sealed: await this.wrapKey(tx, bindingOf('dataKeys', place), key),
        retired: 0,
        createdAt,
      });
    });
  }

  /** Seals a key under the master key that opens this store, or this snapshot of it. */
  async wrapKey(db: Database, binding: Binding, key: Key): Promise<string> {
    return wrap(await this.masters.keyFor((await readVault(db)).sealed), binding, key);
  }

  async seal(table: SealedTable, place: RowKey, value: Secret<unknown>, db = this.#db): Promise<string> {
    const binding = bindingOf(table, place);
    const row = await newestKey(db, place.workspaceId);
    if (!row) throw damaged(binding);
    const key = this.#dataKeys.get(row.id) ?? (await this.#unwrap(row));
    return seal(key, binding, new Secret(JSON.stringify(value.reveal())));
  }

  async unseal<T>(table: SealedTable, row: SealedRow, db = this.#db): Promise<Secret<T>> {
    const binding = bindingOf(table, row);
    const keyId = keyIdOf(row.sealed);
    const key = this.#dataKeys.get(keyId) ?? (await this.#load(db, keyId));
    if (key) return new Secret(JSON.parse(unseal(key, binding, row.sealed).reveal()) as T);
    // A rotation may have resealed the row, and deleted its key, since the caller read it.
    const now = await findSealed(db, table, row.id);
    if (!now || now.sealed === row.sealed) throw damaged(binding);
    return this.unseal(table, { ...row, sealed: now.sealed }, db);
  }

  /** Drops from memory the data keys that a rotation, or the end of their workspace, has deleted. */
  async forgetDeletedKeys(): Promise<void> {
    const stored = new Set((await this.#db.selectFrom('dataKeys').select('id').execute()).map(({ id }) => id));
    for (const id of this.#dataKeys.keys()) if (!stored.has(id)) this.#dataKeys.delete(id);
  }

  async #load(db: Database, keyId: string): Promise<Key | undefined> {
    const row = await findSealed(db, 'dataKeys', keyId);
    return row && this.#unwrap(row);
  }

  async #unwrap(row: SealedRow): Promise<Key> {
    const key = await this.masters.unwrap(bindingOf('dataKeys', row), row.sealed);
    this.#dataKeys.set(row.id, key);
    return key;
  }
}

/** Whether any master key has been used with this database yet. */
export async function hasVault(db: Database): Promise<boolean> {
  return (await db.selectFrom('vault').select('id').executeTakeFirst()) !== undefined;
}

export function findSealed(db: Database, table: SealedTable, id: string): Promise<SealedRow | undefined> {
  return db.selectFrom(table).select(['id', 'workspaceId', 'sealed']).where('id', '=', id).executeTakeFirst();
}

export function bindingOf(table: SealedTable, { id, workspaceId }: RowKey): Binding {
  return { workspaceId, purpose: table, rowId: id };
}

function newestKey(db: Database, workspaceId: string): Promise<Tables['dataKeys'] | undefined> {
  return db
    .selectFrom('dataKeys')
    .selectAll()
    .where('workspaceId', '=', workspaceId)
    .orderBy('createdAt', 'desc')
    .limit(1)
    .executeTakeFirst();
}

/** For the operations on the keys themselves. */
export interface KeyedStore {
  db: Database;
  keyring: Keyring;
}
