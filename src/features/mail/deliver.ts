import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { type Inbox, inboxFor } from './addresses.ts';
import { MAIL_LIMITS } from './limits.ts';
import { ensureRoom, putMail } from './mailbox.ts';
import { parseMail } from './parse.ts';
import type { MailStore } from './tables.ts';

export interface Envelope {
  /** Without them, those that the message itself names. */
  recipients?: string[] | undefined;
  /** Only this workspace's inboxes count. */
  workspaceId?: string | undefined;
}

/** Puts a raw message into its recipients' inboxes, and says how many those were. Nothing is ever sent on. */
export async function deliverMail(store: MailStore, raw: Uint8Array, envelope: Envelope): Promise<number> {
  const { mail, recipients } = await parseMail(raw, timestamp());
  const inboxes = new Map<string, Inbox>();
  for (const recipient of (envelope.recipients ?? recipients).slice(0, MAIL_LIMITS.recipients)) {
    const inbox = await inboxFor(store.db, recipient);
    if (inbox && inbox.workspaceId === (envelope.workspaceId ?? inbox.workspaceId)) inboxes.set(inbox.id, inbox);
  }
  if (inboxes.size === 0) throw unknownRecipient();
  // All are checked first, because a sender that is refused sends to all of them again.
  for (const inbox of inboxes.values()) await ensureRoom(store.db, inbox);
  for (const inbox of inboxes.values()) await putMail(store, inbox, mail);
  return inboxes.size;
}

export function unknownRecipient(): KeyporterError {
  return new KeyporterError('not_found', "No inbox has that address. Check it; a run's address ends with the run.");
}
