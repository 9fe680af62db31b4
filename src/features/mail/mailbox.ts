import { sql } from 'kysely';
import type { Mail } from '../../contract/api/mail.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { countRows, type Database, deleteRows, insertRow } from '../../core/store/database.ts';
import type { Inbox } from './addresses.ts';
import { MAIL_LIMITS } from './limits.ts';
import type { MailRow, MailStore } from './tables.ts';

export interface Waiting {
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Refuses while an inbox has had its fill for this minute. */
export async function ensureRoom(db: Database, inbox: Inbox): Promise<void> {
  const mail = db.selectFrom('mail').where('inboxId', '=', inbox.id);
  const count = await countRows(mail.where((eb) => eb.between('receivedAt', timestamp(-60_000), timestamp(60_000))));
  if (count < MAIL_LIMITS.perMinute) return;
  throw new KeyporterError(
    'too_many_requests',
    `This address takes ${MAIL_LIMITS.perMinute} messages a minute. Try again later.`,
  );
}

/** Seals a message into an inbox. A full one drops its oldest, as the newest is the one that a sign-in waits for. */
export async function putMail({ db, sealer, signals }: MailStore, inbox: Inbox, mail: Mail): Promise<void> {
  const place = { id: newId('mail'), workspaceId: inbox.workspaceId };
  const sealed = await sealer.seal('mail', place, new Secret(mail));
  await insertRow(db, 'mail', { ...place, inboxId: inbox.id, receivedAt: mail.receivedAt, taken: 0, sealed });
  const kept = db.selectFrom('mail').select('id').where('inboxId', '=', inbox.id).orderBy('receivedAt', 'desc');
  await db
    .deleteFrom('mail')
    .where('inboxId', '=', inbox.id)
    .where('id', 'not in', kept.limit(MAIL_LIMITS.held))
    .execute();
  signals.notify(inbox.id);
}

/** Waits for the oldest message that nobody has taken. Of all who wait, on any node, one gets it. */
export function takeMail(store: MailStore, inboxId: string, waiting: Waiting): Promise<Mail | undefined> {
  const { db, signals } = store;
  const oldest = db.selectFrom('mail').select('id').where('inboxId', '=', inboxId).where('taken', '=', 0);
  const claim = db
    .updateTable('mail')
    .set({ taken: 1 })
    .where('id', 'in', oldest.orderBy('receivedAt').limit(1))
    .where('taken', '=', 0)
    .returningAll();
  const look = async (): Promise<Mail | undefined> => {
    // A caller who has gone would lose the message.
    const row = waiting.signal?.aborted ? undefined : await claim.executeTakeFirst();
    return row && openMail(store, row);
  };
  return signals.until(inboxId, look, waiting);
}

/** Waits for a message from `since` on in which `find` finds something, and deletes it, since it is a secret. */
export function useUpMail<Found>(
  store: MailStore,
  inboxId: string,
  since: string,
  find: (mail: Mail) => Found | undefined,
  waiting: Waiting,
): Promise<Found | undefined> {
  const { db, signals } = store;
  const recent = db.selectFrom('mail').selectAll().where('inboxId', '=', inboxId).where('receivedAt', '>=', since);
  const look = async (): Promise<Found | undefined> => {
    for (const row of await recent.orderBy('receivedAt', 'desc').execute()) {
      const found = find(await openMail(store, row));
      if (found === undefined) continue;
      await deleteRows(db, 'mail', { id: row.id });
      return found;
    }
    return undefined;
  };
  return signals.until(inboxId, look, waiting);
}

/** Newest first. */
export async function listMail(store: MailStore, inboxId: string, limit: number): Promise<Mail[]> {
  const all = store.db.selectFrom('mail').selectAll().where('inboxId', '=', inboxId);
  const rows = await all.orderBy('receivedAt', 'desc').limit(limit).execute();
  return Promise.all(rows.map((row) => openMail(store, row)));
}

/** Deletes old mail, and the inboxes of runs that a killed gateway left behind. */
export async function sweepMail(db: Database): Promise<void> {
  await db.deleteFrom('mail').where('receivedAt', '<', timestamp(-MAIL_LIMITS.keepMs)).execute();
  const ended = db.selectFrom('runs').select('runs.id').where('endedAt', 'is not', null);
  const itsRun = ended.where('runs.id', '=', sql.ref<string>('inboxes.runId'));
  await db
    .deleteFrom('inboxes')
    .where(({ exists }) => exists(itsRun))
    .execute();
}

async function openMail({ sealer }: MailStore, row: MailRow): Promise<Mail> {
  return (await sealer.unseal<Mail>('mail', row)).reveal();
}
