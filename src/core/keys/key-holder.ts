import { newId } from '../../contract/ids.ts';
import { timestamp } from '../../contract/time.ts';
import { isSqlite } from '../store/catalog.ts';
import type { Database } from '../store/database.ts';
import { keyIdOf } from '../vault/seal.ts';
import type { SealedStore } from './sealed-store.ts';
import { readVault } from './vault-row.ts';

const RENEW_MS = 10_000;
const ALIVE_MS = 3 * RENEW_MS;

/** This node's part in a rotation of the master key: it fetches a new key when asked, and says which it has. */
export class KeyHolder {
  readonly #store: SealedStore;
  readonly #id: string;
  #askedAt: string | null | undefined;
  #inUse: string | undefined;
  #announced = { keyIds: '', at: 0 };

  constructor(store: SealedStore) {
    this.#store = store;
    // SQLite has one gateway, so a restart takes the place of the one that was killed.
    this.#id = isSqlite(store.db) ? 'only' : newId('holder');
  }

  async keepUp(): Promise<void> {
    const { masters } = this.#store.keyring;
    const { sealed, askedAt } = await readVault(this.#store.db);
    const inUse = keyIdOf(sealed);
    if (inUse !== this.#inUse && this.#inUse) masters.keepOnly(inUse);
    const asked = askedAt !== this.#askedAt && this.#askedAt !== undefined;
    this.#inUse = inUse;
    this.#askedAt = askedAt;
    if (asked) await masters.read();
    await this.#announce(masters.heldIds.join(' '));
  }

  async leave(): Promise<void> {
    await this.#store.db.deleteFrom('keyHolders').where('id', '=', this.#id).execute();
  }

  async #announce(keyIds: string): Promise<void> {
    if (keyIds === this.#announced.keyIds && Date.now() < this.#announced.at + RENEW_MS) return;
    const { db } = this.#store;
    const row = { id: this.#id, keyIds, aliveUntil: timestamp(ALIVE_MS) };
    await db.deleteFrom('keyHolders').where('aliveUntil', '<', timestamp()).execute();
    await db
      .insertInto('keyHolders')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
    this.#announced = { keyIds, at: Date.now() };
  }
}

/** How many running nodes do not have this master key. */
export async function nodesWithout(db: Database, keyId: string): Promise<number> {
  const holders = await db.selectFrom('keyHolders').select('keyIds').where('aliveUntil', '>', timestamp()).execute();
  return holders.filter(({ keyIds }) => !keyIds.includes(keyId)).length;
}
