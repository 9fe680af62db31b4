import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { timestamp } from '../../contract/time.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import { findAgent, findEditableAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { standingsByName } from '../../core/lease/find.ts';
import { judgeGrant } from '../../core/policy/lease.ts';
import { putGrant } from '../../core/sites/grants.ts';
import { addSite, findEditableSite, type SiteRecord } from '../../core/sites/sites.ts';
import { atomically, type Database } from '../../core/store/database.ts';
import { judgeAdding } from '../chat/adding-rules.ts';
import { addingTermsOf } from '../chat/website-access.ts';
import { listConnections } from '../runner/definitions.ts';
import { lockMember } from './records.ts';
import { siteAt } from './site-at.ts';

export interface Allowance {
  agentId: string;
  /** The site that the member was shown, if there was one. */
  siteId: string | null | undefined;
  /** Where it was allowed, if in a conversation. */
  conversationId: string | null;
}

/**
 * Lets an agent read a website: adds it as a private site of the member's, unless they have one there, and grants
 * reading. Several calls at once add it once.
 */
export function allowSite(db: Database, member: Member, url: URL, allowance: Allowance): Promise<SiteRecord> {
  const { agentId, siteId, conversationId } = allowance;
  return atomically(db, async (tx) => {
    await lockMember(tx, member.id);
    const agent = await findAgent(tx, member, agentId);
    const site = await findEditableSite(tx, member, siteId ?? (await ownSiteAt(tx, member, url, allowance)));
    if (conversationId) await allowInConversations(tx, member, agent, site, conversationId);
    const [{ grant } = { grant: null }] = await standingsByName(tx, callerOf(member, agent), site.id);
    if (grant && !judgeGrant(site, grant, timestamp())) return site;
    // A grant that was off or had run out comes back for reading only, since acting takes a tap of its own.
    const expiresAt = grant?.expiresAt && grant.expiresAt > timestamp() ? grant.expiresAt : null;
    await putGrant(tx, member, agent, site, { access: 'read', enabled: true, expiresAt });
    return site;
  });
}

async function ownSiteAt(
  tx: Database,
  member: Member,
  url: URL,
  { agentId, conversationId }: Allowance,
): Promise<string> {
  const agent = await findEditableAgent(tx, member, agentId);
  const known = await siteAt(tx, callerOf(member, agent), url);
  if (known) return known.site.id;
  const site = await addSite(tx, member, newId('site'), { url: url.origin });
  await tx.updateTable('sites').set({ conversationId }).where('id', '=', site.id).execute();
  await audit(tx, callerOf(member), { action: 'site.add', site, detail: site.domains.join(', ') });
  return site.id;
}

/** The mode or the member's role may have changed since the card was shown. */
async function allowInConversations(
  tx: Database,
  member: Member,
  agent: Named,
  site: SiteRecord,
  id: string,
): Promise<void> {
  const connections = await listConnections(tx, member, agent);
  if (connections.some((listed) => listed.site.id === site.id)) return;
  const terms = await addingTermsOf(tx, { ...callerOf(member, agent), conversation: { id, channel: 'console' } });
  const verdict = judgeAdding(terms, false);
  if (verdict instanceof KeyporterError) {
    throw new KeyporterError('forbidden', `You can no longer add sites to ${agent.name} here. See its Website access.`);
  }
  await tx
    .insertInto('conversationSites')
    .values({ agentId: agent.id, siteId: site.id, memberId: member.id })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
