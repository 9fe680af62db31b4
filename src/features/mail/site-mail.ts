import type { Mail, SiteAddress, SiteAddressInput } from '../../contract/api/mail.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { setLogin } from '../../core/sites/connect.ts';
import { findLogin, type Login } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { type Database, findRow } from '../../core/store/database.ts';
import type { SignInTask } from '../../engines/sign-in/task.ts';
import { maskMail } from '../../tools/show-mail.ts';
import { addressOf, ensureAddress } from './addresses.ts';
import { listMail, useUpMail } from './mailbox.ts';
import type { MailStore } from './tables.ts';

const MESSAGES_SHOWN = 20;

/** Gives a site its own address, or keeps the one that it has. */
export async function giveAddress(
  store: MailStore,
  member: Member,
  site: SiteRecord,
  { passwordless, username, domain }: SiteAddressInput & { domain: string },
): Promise<void> {
  if (username !== undefined && !passwordless) {
    throw new KeyporterError('invalid_request', 'A username needs `passwordless`. With a password, use set-login.');
  }
  const holder = { id: site.id, workspaceId: site.workspaceId, siteId: site.id, keeperId: member.id };
  const isNew = !(await findRow(store.db, 'inboxes', { id: site.id }));
  const address = await ensureAddress(store, holder, domain);
  await ensureKeeper(store.db, member, site);
  if (isNew) await audit(store.db, callerOf(member), { action: 'site.set-address', site });
  if (passwordless) await setLogin(store, member, site, { username: username ?? address, password: '' });
}

export async function hasAddress(db: Database, site: SiteRecord): Promise<boolean> {
  return (await findRow(db, 'inboxes', { id: site.id })) !== undefined;
}

export async function describeAddress(store: MailStore, member: Member, site: SiteRecord): Promise<SiteAddress> {
  const inbox = await findRow(store.db, 'inboxes', { id: site.id });
  const isOwn = inbox?.keeperId === member.id;
  const request = { action: 'site.read-address', site: site.id, reconnecting: true };
  const lease =
    isOwn && (await findLogin(store.db, site.id)) ? await store.lease(callerOf(member), request) : undefined;
  return {
    address: isOwn ? await addressOf(store, inbox) : null,
    keptByOther: inbox !== undefined && !isOwn,
    passwordless: lease?.login?.hasPassword === false,
  };
}

/** For confirming the address with the website. A message that quotes the site's secrets does not give them away. */
export async function readSiteMail(store: MailStore, member: Member, site: SiteRecord): Promise<Mail[]> {
  await ensureKeeper(store.db, member, site);
  const request = { action: 'site.read-mail', site: site.id, reconnecting: true };
  const { redactor } = await store.lease(callerOf(member), request);
  return (await listMail(store, site.id, MESSAGES_SHOWN)).map((mail) => maskMail(mail, (text) => redactor.text(text)));
}

/** Whoever reads an account's mail can reset its password, so not even an admin gets another member's. */
async function ensureKeeper(db: Database, member: Member, site: SiteRecord): Promise<void> {
  const inbox = await findRow(db, 'inboxes', { id: site.id });
  if (!inbox) {
    throw new KeyporterError('not_found', `${site.name} has no address. Run \`keyporter site address ${site.id}\`.`);
  }
  if (inbox.keeperId === member.id) return;
  throw new KeyporterError(
    'forbidden',
    `Another member made the address of ${site.name}, and only they can use it. Ask them, or remove it and make your own.`,
  );
}

/** For all the messages of one sign-in. It leaves the sign-in time to end in good order, and ask a person. */
const SIGN_IN_WAIT_MS = 60_000;

/**
 * The site's inbox, for one sign-in. It serves only its keeper's login: anyone else who stored one could widen the
 * site, and have the keeper's codes typed where they like.
 */
export async function signInMail(
  store: MailStore,
  site: SiteRecord,
  login: Login,
  signal: AbortSignal,
): Promise<SignInTask['mail']> {
  if ((await findRow(store.db, 'inboxes', { id: site.id }))?.keeperId !== login.storedBy) return undefined;
  const giveUpAt = performance.now() + SIGN_IN_WAIT_MS;
  return {
    next: (since, find) => useUpMail(store, site.id, since, find, { timeoutMs: giveUpAt - performance.now(), signal }),
  };
}
