import type { Named } from '../../contract/api/route.ts';
import { audit } from '../audit/audit.ts';
import type { Core } from '../core.ts';
import { callerOf, type Member, mayEdit } from '../identity/members.ts';
import { atomically, type Database, deleteRows } from '../store/database.ts';
import type { SiteRow } from '../store/tables.ts';
import { changeSite, nextEpoch } from './change.ts';
import { readSite, type SiteRecord, visibleTo } from './sites.ts';

/** Drops the session, so that the next use signs in anew. It lifts neither a revocation nor a rejected password. */
export function resetSite(db: Database, member: Member, seen: SiteRecord): Promise<SiteRecord> {
  return changeSite(db, seen, async (tx, site) => {
    await deleteRows(tx, 'sessions', { id: site.id });
    await audit(tx, callerOf(member), { action: 'site.reset', site });
    return nextEpoch(site, 'new', ['revoked', 'wrong_password']);
  });
}

/** Deletes every secret of the site, and refuses every agent until a person connects it again. */
export function revokeSite({ db, events }: Core, member: Member, seen: SiteRecord): Promise<SiteRecord> {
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

/**
 * Deletes the private sites of a member who goes, and passes the shared ones on. One whose name the heir already uses
 * keeps its old creator, and admins can still change and delete it.
 */
export async function passSitesOn(tx: Database, member: Member, heir: Member): Promise<void> {
  const ownedBy = ({ id }: Member): Promise<SiteRow[]> =>
    tx.selectFrom('sites').selectAll().where('creatorId', '=', id).execute();
  const taken = new Set((await ownedBy(heir)).map(({ nameKey }) => nameKey));
  for (const site of (await ownedBy(member)).map(readSite)) {
    await changeSite(tx, site, () =>
      !site.shared ? 'delete' : taken.has(site.nameKey) ? undefined : { creatorId: heir.id },
    );
  }
}

/**
 * Drops what an agent's browsing has left, and resets its sites that can sign in again by themselves. A session that a
 * person had to capture is kept.
 */
export function resetAgent(db: Database, member: Member, agent: Named): Promise<Named[]> {
  return atomically(db, async (tx) => {
    await deleteRows(tx, 'sessions', { agentId: agent.id });
    const rows = await tx
      .selectFrom('sites')
      .where(visibleTo(member))
      .innerJoin('grants', 'grants.siteId', 'sites.id')
      .innerJoin('logins', 'logins.id', 'sites.id')
      .where('agentId', '=', agent.id)
      .selectAll('sites')
      .execute();
    const sites = rows.filter((site) => mayEdit(member, site)).map(readSite);
    for (const site of sites) await resetSite(tx, member, site);
    await audit(tx, callerOf(member, agent), { action: 'agent.reset' });
    return sites.map(({ id, name }) => ({ id, name }));
  });
}
