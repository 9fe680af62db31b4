import { isSqlite } from '../store/catalog.ts';
import { keyIdOf } from '../vault/seal.ts';
import type { KeyedStore } from './keyring.ts';
import { readVault } from './vault-row.ts';

/** This node's part in a rotation of the master key: it fetches a new key when asked, and says which it has. */
export class KeyHolder {
  readonly #store: KeyedStore;
  readonly #gatewayId: string;
  #askedAt: string | null | undefined;
  #inUse: string | undefined;

  constructor(store: KeyedStore, gatewayId: string) {
    this.#store = store;
    this.#gatewayId = gatewayId;
  }

  async keepUp(): Promise<void> {
    const { db, keyring } = this.#store;
    const { sealed, askedAt } = await readVault(db);
    const inUse = keyIdOf(sealed);
    if (inUse !== this.#inUse && this.#inUse) keyring.masters.keepOnly(inUse);
    const asked = askedAt !== this.#askedAt && this.#askedAt !== undefined;
    this.#inUse = inUse;
    this.#askedAt = askedAt;
    if (asked) await keyring.masters.read();
    if (isSqlite(db)) return;
    const keyIds = keyring.masters.heldIds.join(' ');
    await db
      .updateTable('gateways')
      .set({ keyIds })
      .where('id', '=', this.#gatewayId)
      .where('keyIds', '!=', keyIds)
      .execute();
  }
}
