import { audit } from '../audit/audit.ts';
import type { Core } from '../core.ts';
import { callerOf, type Member } from '../identity/members.ts';
import { type Database, deleteRows } from '../store/database.ts';
import { changeSite, nextEpoch } from './change.ts';
import type { SiteRecord } from './sites.ts';

/** Drops the session, so that the next use signs in anew. It lifts neither a revocation nor a rejected password. */
export function resetSite(db: Database, member: Member, seen: SiteRecord): Promise<SiteRecord> {
  return changeSite(db, seen, async (tx, site) => {
    await deleteRows(tx, 'sessions', { id: site.id });
    await audit(tx, callerOf(member), { action: 'site.reset', site });
    return nextEpoch(site, 'new', ['revoked', 'wrong_password']);
  });
}

/** Deletes every secret of the site, and refuses every agent until a person connects it again. */
export function revokeSite(
  { db, events }: Pick<Core, 'db' | 'events'>,
  member: Member,
  seen: SiteRecord,
): Promise<SiteRecord> {
  return changeSite(db, seen, async (tx, site) => {
    await deleteRows(tx, 'sessions', { siteId: site.id });
    await deleteRows(tx, 'logins', { id: site.id });
    await events.emit('site-revoked', tx, site);
    await audit(tx, callerOf(member), { action: 'site.revoke', site });
    return nextEpoch(site, 'revoked');
  });
}

export async function removeSite(db: Database, member: Member, seen: SiteRecord): Promise<void> {
  await changeSite(db, seen, (tx, site) =>
    audit(tx, callerOf(member), { action: 'site.remove', site }).then(() => 'delete'),
  );
}
