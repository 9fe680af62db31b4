import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { KeyedStore } from '../keys/keyring.ts';
import { lockVault } from '../keys/vault-row.ts';
import type { Database } from '../store/database.ts';
import type { AuditLinkRow } from '../store/tables.ts';
import type { Key } from '../vault/key.ts';
import { digestOf, EMPTY_CHAIN, type Head, readStart, type Start, signLink, writeStart } from './signatures.ts';
import { coveredBy, markChecker } from './verify.ts';
import { linkAudit } from './writer.ts';

/** So that one transaction never holds the store for long. */
const ROWS_AT_ONCE = 2000;
const LINKS_AT_ONCE = 200;

/**
 * Deletes the audit rows from before a time, link by link from the start of the chain, and signs where the log now
 * starts. It stops at a link that does not verify, so that it never destroys the evidence of a change.
 */
export async function deleteOldAudit({ db, keyring }: KeyedStore, before: string): Promise<void> {
  const key = await keyring.auditKey();
  await linkAudit(db);
  let position = 0;
  for (;;) {
    const start = await db.transaction().execute((tx) => moveStart(tx, key, before));
    if (!start) break;
    position = start.position;
    await yieldTurn();
  }
  if (position === 0) return;
  const later = db.selectFrom('auditLinks').where('position', '>', position);
  const { needed } = await later.select((eb) => eb.fn.min('oldestHead').as('needed')).executeTakeFirstOrThrow();
  // Another node may be about to write a row whose mark names a head that it learnt a moment ago.
  await db
    .deleteFrom('auditLinks')
    .where('position', '<', Math.min(needed ?? position, position) - LINKS_AT_ONCE)
    .execute();
}

/** @returns The new start, if there were rows to delete. */
async function moveStart(tx: Database, key: Key, before: string): Promise<Start | undefined> {
  const first: Head = readStart(key, (await lockVault(tx)).auditStart) ?? EMPTY_CHAIN;
  const links = tx.selectFrom('auditLinks').selectAll().where('position', '>', first.position).orderBy('position');
  let head = first;
  let deleted = 0;
  for (const link of await links.limit(LINKS_AT_ONCE).execute()) {
    if (deleted >= ROWS_AT_ONCE || link.signature !== signLink(key, head, link)) break;
    if (!(await isDue(tx, key, link, before))) break;
    await tx.deleteFrom('audit').where(coveredBy(link)).execute();
    deleted += link.count;
    head = link;
  }
  if (head === first) return undefined;
  const start = { position: head.position, signature: head.signature, before };
  await tx
    .updateTable('vault')
    .set({ auditStart: writeStart(key, start) })
    .execute();
  return start;
}

/** A row's time is believed only under its mark, or anyone with the database could have a row deleted early. */
async function isDue(tx: Database, key: Key, link: AuditLinkRow, before: string): Promise<boolean> {
  if (!(await tx.selectFrom('workspaces').select('id').where('id', '=', link.workspaceId).executeTakeFirst()))
    return true;
  const rows = await tx.selectFrom('audit').selectAll().where(coveredBy(link)).execute();
  if (rows.some(({ at }) => at >= before) || digestOf(rows) !== link.digest) return false;
  return rows.every(await markChecker(tx, key, rows));
}
