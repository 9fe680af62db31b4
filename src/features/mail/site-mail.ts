import type { Mail, SiteAddress, SiteAddressInput } from '../../contract/api/mail.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import { leaseSite } from '../../core/lease/lease.ts';
import { setLogin } from '../../core/sites/connect.ts';
import { findLogin, openLogin } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { atomically, type Database } from '../../core/store/database.ts';
import { addressOf, ensureAddress, findInbox, removeInbox } from './addresses.ts';
import { listMail } from './mailbox.ts';
import { maskMail } from './show.ts';
import { hasPassword } from './sign-in-mail.ts';

const MESSAGES_SHOWN = 20;

/** Gives a site its own address, or keeps the one that it has. */
export async function giveAddress(
  access: Access,
  member: Member,
  site: SiteRecord,
  { passwordless, username, domain }: SiteAddressInput & { domain: string },
): Promise<void> {
  if (username !== undefined && !passwordless) {
    throw new KeyporterError('invalid_request', 'A username needs `passwordless`. With a password, use set-login.');
  }
  const holder = { id: site.id, workspaceId: site.workspaceId, siteId: site.id, keeperId: member.id };
  const isNew = !(await findInbox(access.db, site.id));
  const address = await ensureAddress(access, holder, domain);
  await ensureKeeper(access.db, member, site);
  if (isNew) await audit(access.db, callerOf(member), { action: 'site.set-address', site });
  if (passwordless) await setLogin(access, member, site, { username: username ?? address, password: '' });
}

export function removeAddress(db: Database, member: Member, site: SiteRecord): Promise<void> {
  return atomically(db, async (tx) => {
    await removeInbox(tx, site.id);
    await audit(tx, callerOf(member), { action: 'site.remove-address', site });
  });
}

export async function describeAddress(access: Access, member: Member, site: SiteRecord): Promise<SiteAddress> {
  const inbox = await findInbox(access.db, site.id);
  const isOwn = inbox?.keeperId === member.id;
  const login = isOwn ? await findLogin(access.db, site.id) : undefined;
  return {
    address: isOwn ? await addressOf(access, inbox) : null,
    keptByOther: inbox !== undefined && !isOwn,
    passwordless: login !== undefined && !hasPassword(await openLogin(access.keyring, login)),
  };
}

/** For confirming the address with the website. A message that quotes the site's secrets does not give them away. */
export async function readSiteMail(access: Access, member: Member, site: SiteRecord): Promise<Mail[]> {
  await ensureKeeper(access.db, member, site);
  const request = { action: 'site.read-mail', site: site.id, reconnecting: true };
  const { redactor } = await leaseSite(access, callerOf(member), request);
  return (await listMail(access, site.id, MESSAGES_SHOWN)).map((mail) => maskMail(mail, (text) => redactor.text(text)));
}

/** Whoever reads an account's mail can reset its password, so not even an admin gets another member's. */
async function ensureKeeper(db: Database, member: Member, site: SiteRecord): Promise<void> {
  const inbox = await findInbox(db, site.id);
  if (!inbox) {
    throw new KeyporterError('not_found', `${site.name} has no address. Run \`keyporter site address ${site.id}\`.`);
  }
  if (inbox.keeperId === member.id) return;
  throw new KeyporterError(
    'forbidden',
    `Another member made the address of ${site.name}, and only they can use it. Ask them, or remove it and make your own.`,
  );
}
