import type { Named } from '../../contract/api/route.ts';
import { audit, callerOf } from '../audit/audit.ts';
import { type Member, mayEdit } from '../identity/members.ts';
import { atomically, type Database } from '../store/database.ts';
import { readSite, type SiteRecord, visibleTo } from './sites.ts';
import { startEpoch } from './status.ts';

/** Drops the session, so that the next use signs in anew. It lifts neither a revocation nor a rejected password. */
export function resetSite(db: Database, member: Member, site: SiteRecord): Promise<void> {
  return atomically(db, async (tx) => {
    await tx.deleteFrom('sessions').where('id', '=', site.id).execute();
    await startEpoch(tx, site, 'new', { keep: ['revoked', 'wrong_password'] });
    await audit(tx, callerOf(member), { action: 'site.reset', site });
  });
}

/** Deletes every secret of the site, and refuses every agent until a person connects it again. */
export function revokeSite(db: Database, member: Member, site: SiteRecord): Promise<void> {
  return atomically(db, async (tx) => {
    await tx.deleteFrom('sessions').where('siteId', '=', site.id).execute();
    await tx.deleteFrom('logins').where('id', '=', site.id).execute();
    await tx.deleteFrom('mail').where('inboxId', '=', site.id).execute();
    await startEpoch(tx, site, 'revoked');
    await audit(tx, callerOf(member), { action: 'site.revoke', site });
  });
}

/**
 * Drops what an agent's browsing has left, and resets its sites that can sign in again by themselves. A session that a
 * person had to capture is kept.
 */
export function resetAgent(db: Database, member: Member, agent: Named): Promise<Named[]> {
  return atomically(db, async (tx) => {
    await tx.deleteFrom('sessions').where('agentId', '=', agent.id).execute();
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

/** Drops the state of a run that keeps none, such as a visitor's. */
export async function dropRunState(db: Database, agentId: string, runId: string): Promise<void> {
  await db.deleteFrom('sessions').where('agentId', '=', agentId).where('id', 'like', `%/${runId}`).execute();
}
