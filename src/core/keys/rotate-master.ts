import { setTimeout as sleep } from 'node:timers/promises';
import type { KeyStatus } from '../../contract/api/operations.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { isSqlite } from '../store/catalog.ts';
import { type Database, updateRows } from '../store/database.ts';
import { makeDurable } from '../store/durable.ts';
import { generateMasterKey, type Key } from '../vault/key.ts';
import { keyIdOf } from '../vault/seal.ts';
import { bindingOf, type KeyedStore } from './keyring.ts';
import { wrap } from './master-keys.ts';
import { lockVault, readVault, VAULT_BINDING } from './vault-row.ts';

const NODES_WAIT_MS = 8000;
const POLL_MS = 100;

/**
 * Puts every stored key under a new master key: one made here if the gateway keeps the key itself, or else the first
 * that the operator's source gives. The source has both keys until the switch, which is one transaction, is on the disk.
 *
 * @returns Whether there was a new key.
 */
export async function rotateMasterKey(store: KeyedStore): Promise<boolean> {
  const { db, keyring } = store;
  const { masters } = keyring;
  const inUse = await masters.keyFor((await readVault(db)).sealed);
  masters.source.write?.([generateMasterKey(), inUse]);
  const [next] = await masters.read();
  if (next.id === inUse.id) return false;
  if (!isSqlite(db)) await ensureEveryNodeHas(db, next);
  await rewrap(store, next);
  await makeDurable(db);
  masters.source.write?.([next]);
  return true;
}

export async function describeKeys({ db, keyring: { masters } }: KeyedStore): Promise<KeyStatus> {
  const inUse = keyIdOf((await readVault(db)).sealed);
  const { name, write } = masters.source;
  const offered = (await masters.read()).map(({ id }) => id);
  const dataKeys = await db
    .selectFrom('dataKeys')
    .select(['id', 'workspaceId', 'createdAt'])
    .orderBy('createdAt')
    .execute();
  return { master: { inUse, source: name, keptByGateway: write !== undefined, offered }, dataKeys };
}

async function ensureEveryNodeHas(db: Database, key: Key): Promise<void> {
  await db.updateTable('vault').set({ askedAt: timestamp() }).execute();
  const deadline = performance.now() + NODES_WAIT_MS;
  for (;;) {
    const nodes = await db.selectFrom('gateways').select('keyIds').execute();
    const count = nodes.filter(({ keyIds }) => !keyIds.includes(key.id)).length;
    if (count === 0) return;
    if (performance.now() > deadline) {
      throw new KeyporterError(
        'conflict',
        `The new master key ${key.id} is missing on ${count} of the nodes, and nothing was changed. Give both keys ` +
          'to every node (one that has them in its environment needs a restart), and try again.',
      );
    }
    await sleep(POLL_MS);
  }
}

function rewrap({ db, keyring: { masters } }: KeyedStore, next: Key): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const auditKey = await masters.unwrap(VAULT_BINDING, (await lockVault(tx)).sealed);
    await tx
      .updateTable('vault')
      .set({ sealed: wrap(next, VAULT_BINDING, auditKey) })
      .execute();
    for (const row of await tx.selectFrom('dataKeys').selectAll().execute()) {
      const binding = bindingOf('dataKeys', row);
      const sealed = wrap(next, binding, await masters.unwrap(binding, row.sealed));
      await updateRows(tx, 'dataKeys', { id: row.id }, { sealed });
    }
  });
}
