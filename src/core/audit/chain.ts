import { setImmediate as yieldTurn } from 'node:timers/promises';
import { lockVault } from '../keys/vault-row.ts';
import { type Database, insertRow } from '../store/database.ts';
import type { Key } from '../vault/key.ts';
import { digestOf, EMPTY_CHAIN, type Head, readMark, signLink } from './signatures.ts';

const LINK_ROWS = 1000;

export async function findHead(db: Database): Promise<Head> {
  const links = db.selectFrom('auditLinks').select(['position', 'signature']);
  return (await links.orderBy('position', 'desc').limit(1).executeTakeFirst()) ?? EMPTY_CHAIN;
}

/**
 * Puts the rows that no link covers yet on the chain. Rows are linked in batches afterwards, so that writing one takes
 * no lock across nodes.
 */
export async function extendChain(db: Database, key: Key): Promise<Head> {
  const unlinked = db.selectFrom('audit').where('link', 'is', null).where('mark', 'is not', null);
  for (let full = true; full; ) {
    const rows = await unlinked.select(['id', 'workspaceId']).orderBy('id').limit(LINK_ROWS).execute();
    const range = { from: rows[0]?.id ?? 0, to: rows.at(-1)?.id ?? 0 };
    for (const workspaceId of new Set(rows.map((row) => row.workspaceId))) {
      await db.transaction().execute((tx) => addLink(tx, key, workspaceId, range));
    }
    full = rows.length === LINK_ROWS;
    if (full) await yieldTurn();
  }
  return findHead(db);
}

async function addLink(
  tx: Database,
  key: Key,
  workspaceId: string,
  range: { from: number; to: number },
): Promise<void> {
  await lockVault(tx);
  const previous = await findHead(tx);
  const position = previous.position + 1;
  const rows = await tx
    .updateTable('audit')
    .set({ link: position })
    .where((eb) => eb.between('id', range.from, range.to))
    .where('workspaceId', '=', workspaceId)
    .where('link', 'is', null)
    .where('mark', 'is not', null)
    .returning(['id', 'mark'])
    .execute();
  if (rows.length === 0) return;
  const link = {
    position,
    workspaceId,
    firstId: range.from,
    lastId: range.to,
    count: rows.length,
    digest: digestOf(rows),
  };
  const oldestHead = Math.min(...rows.map(({ mark }) => readMark(mark).position));
  await insertRow(tx, 'auditLinks', { ...link, oldestHead, signature: signLink(key, previous, link) });
}
