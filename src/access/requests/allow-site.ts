import { newId } from '../../contract/ids.ts';
import { timestamp } from '../../contract/time.ts';
import { judgeGrant } from '../../policy/lease.ts';
import { findAgent, findEditableAgent } from '../../records/agents.ts';
import { audit, callerOf } from '../../records/audit.ts';
import { putGrant } from '../../records/grants.ts';
import type { Member } from '../../records/members.ts';
import { lockMember } from '../../records/requests.ts';
import { siteAt } from '../../records/site-at.ts';
import { addSite, findEditableSite, type SiteRecord } from '../../records/sites.ts';
import { standingsByName } from '../../records/standings.ts';
import { atomically, type Database } from '../../store/database.ts';

/**
 * Lets an agent read a website: adds it as a private site of the member's, unless they have one there, and grants
 * reading. Several calls at once add it once.
 *
 * @param siteId The site that the member was shown, if there was one.
 */
export function allowSite(
  db: Database,
  member: Member,
  agentId: string,
  url: URL,
  siteId?: string | null,
): Promise<SiteRecord> {
  return atomically(db, async (tx) => {
    await lockMember(tx, member.id);
    const agent = await findAgent(tx, member, agentId);
    const site = await findEditableSite(tx, member, siteId ?? (await ownSiteAt(tx, member, agentId, url)));
    const [{ grant } = { grant: null }] = await standingsByName(tx, callerOf(member, agent), site.id);
    if (grant && !judgeGrant(site, grant, timestamp())) return site;
    // A grant that was off or had run out comes back for reading only, since acting takes a tap of its own.
    const expiresAt = grant?.expiresAt && grant.expiresAt > timestamp() ? grant.expiresAt : null;
    await putGrant(tx, member, agent, site, { access: 'read', enabled: true, expiresAt });
    return site;
  });
}

async function ownSiteAt(tx: Database, member: Member, agentId: string, url: URL): Promise<string> {
  const agent = await findEditableAgent(tx, member, agentId);
  const known = await siteAt(tx, callerOf(member, agent), url);
  if (known) return known.site.id;
  const site = await addSite(tx, member, newId('site'), { url: url.origin });
  await audit(tx, callerOf(member), { action: 'site.add', site, detail: site.domains.join(', ') });
  return site.id;
}
