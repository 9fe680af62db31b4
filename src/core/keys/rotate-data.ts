import { setImmediate as yieldTurn } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { sealedTables } from '../store/catalog.ts';
import { deleteRows, updateRows } from '../store/database.ts';
import { keyIdIn } from '../store/key-guard.ts';
import type { SealedTable } from '../store/tables.ts';
import { keyIdOf } from '../vault/seal.ts';
import { findSealed, type KeyedStore } from './keyring.ts';

const PAGE_ROWS = 200;

export interface Resealing {
  resealed: number;
  /** Values that did not open under their key. They are left as they are. */
  damaged: string[];
}

/**
 * Gives every workspace a new data key, moves each value under it, and deletes the old keys. Every step leaves the
 * store whole, so it can be cut off anywhere; the next rotation clears away what this one left.
 */
export async function rotateDataKeys(store: KeyedStore): Promise<Resealing> {
  const { db, keyring } = store;
  const old = await db.selectFrom('dataKeys').select(['id', 'workspaceId']).execute();
  const oldIds = new Set(old.map(({ id }) => id));
  for (const workspaceId of new Set(old.map((key) => key.workspaceId))) await keyring.addDataKey(db, workspaceId);
  const first = await resealAll(store, oldIds);
  // A writer may have sealed before the new key came and stored after its row was passed. Retiring the keys ends that,
  // so the second pass misses nothing.
  for (const id of oldIds) await updateRows(db, 'dataKeys', { id }, { retired: 1 });
  const second = await resealAll(store, oldIds);
  for (const id of oldIds) await deleteRows(db, 'dataKeys', { id });
  await keyring.forgetDeletedKeys();
  return { resealed: first.resealed + second.resealed, damaged: second.damaged };
}

async function resealAll(store: KeyedStore, oldIds: Set<string>): Promise<Resealing> {
  const result: Resealing = { resealed: 0, damaged: [] };
  for (const table of (await sealedTables(store.db)) as SealedTable[]) {
    for await (const id of rowsUnder(store, table, oldIds)) {
      try {
        if (await reseal(store, table, id, oldIds)) result.resealed++;
      } catch (error) {
        if (!(error instanceof KeyporterError && error.code === 'sealed_data_damaged')) throw error;
        result.damaged.push(`${table}/${id}`);
      }
      await yieldTurn();
    }
  }
  return result;
}

async function* rowsUnder({ db }: KeyedStore, table: SealedTable, keyIds: Set<string>): AsyncGenerator<string> {
  const query = db.selectFrom(table).select(['id', keyIdIn('sealed').as('keyId')]);
  for (let after: string | undefined = ''; after !== undefined; await yieldTurn()) {
    const page: { id: string; keyId: string }[] = await query
      .where('id', '>', after)
      .orderBy('id')
      .limit(PAGE_ROWS)
      .execute();
    yield* page.filter(({ keyId }) => keyIds.has(keyId)).map(({ id }) => id);
    after = page.at(-1)?.id;
  }
}

/** By compare-and-swap, so that it never undoes a change of a session. */
async function reseal(
  { db, keyring }: KeyedStore,
  table: SealedTable,
  id: string,
  oldIds: Set<string>,
): Promise<boolean> {
  const row = await findSealed(db, table, id);
  if (!row || !oldIds.has(keyIdOf(row.sealed))) return false;
  const sealed = await keyring.seal(table, row, await keyring.unseal(table, row));
  return updateRows(db, table, { id, sealed: row.sealed }, { sealed });
}
