import { randomBytes } from 'node:crypto';
import { Secret } from '../../contract/secret.ts';
import { type Database, findRow, getRow, insertIfNew } from '../../core/store/database.ts';
import type { RowKey } from '../../core/store/tables.ts';
import { hashToken } from '../../core/vault/token.ts';
import type { InboxRow, MailStore } from './tables.ts';

export type Inbox = RowKey;
export type Holder = Inbox & ({ runId: string } | { personaId: string } | { siteId: string; keeperId: string });

/** The holder's address, which is made on first use. */
export async function ensureAddress(store: MailStore, holder: Holder, domain: string): Promise<string> {
  const { db, sealer } = store;
  // 96 random bits. Some sites take the part before the @ as a username, so it is short and starts with a letter.
  const address = new Secret(`k${randomBytes(12).toString('hex')}@${domain}`);
  const sealed = await sealer.seal('inboxes', holder, address);
  await insertIfNew(db, 'inboxes', { ...holder, hash: hashToken(address), sealed });
  return addressOf(store, await getRow(db, 'inboxes', { id: holder.id }));
}

export async function addressOf({ sealer }: MailStore, inbox: InboxRow): Promise<string> {
  return (await sealer.unseal<string>('inboxes', inbox)).reveal();
}

/** The inbox that takes mail for this recipient. Case and a `+tag` make no difference. */
export function inboxFor(db: Database, recipient: string): Promise<InboxRow | undefined> {
  const [localPart = '', ...domain] = recipient.trim().toLowerCase().split('@');
  const address = new Secret([localPart.split('+')[0], ...domain].join('@'));
  return findRow(db, 'inboxes', { hash: hashToken(address) });
}
