import { grantState } from '../../contract/grant-state.ts';
import { LIMITS } from '../../contract/limits.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import { findAgent, findEditableAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { hasExpired } from '../../core/identity/tokens.ts';
import { findGrant, putGrant, readGrant } from '../../core/sites/grants.ts';
import { addSite, findEditableSite, type SiteRecord } from '../../core/sites/sites.ts';
import { atomically } from '../../core/store/database.ts';
import { siteAt } from './site-at.ts';

export interface Allowance {
  agentId: string;
  /** The site that the member was shown, if there was one. */
  siteId: string | null | undefined;
  /** Where it was allowed, if in a conversation. */
  conversationId: string | null;
  /** When the grant is to end, if the member has said so. */
  expiresAt?: string | null | undefined;
}

/**
 * Lets an agent read a website: adds it as a private site of the member's, unless they have one there, and grants
 * reading. Several calls at once add it once.
 */
export function allowSite({ db, events }: Core, member: Member, url: URL, allowance: Allowance): Promise<SiteRecord> {
  const { agentId, siteId, conversationId } = allowance;
  return atomically(db, async (tx) => {
    const agent = await (siteId ? findAgent : findEditableAgent)(tx, member, agentId);
    const knownId = siteId ?? (await siteAt(tx, { ...callerOf(member, agent), scope: {} }, url))?.site.id;
    const site = knownId
      ? await findEditableSite(tx, member, knownId)
      : await addSite(tx, member, { url: url.origin }, conversationId);
    if (conversationId) await events.emit('site-allowed', tx, member, agent, site);
    const grant = await findGrant(tx, agent.id, site.id);
    // An end that a person has set is never lifted unasked.
    const renewed = grant && hasExpired(grant.expiresAt) ? timestamp(LIMITS.grantRenewalMs) : undefined;
    const { expiresAt = renewed } = allowance;
    if (!grant || grantState(readGrant(grant)) !== 'on') {
      // A grant that was off or had run out comes back for reading only, since acting takes a tap of its own.
      await putGrant(tx, member, agent, site, { access: 'read', showCredentials: false, enabled: true, expiresAt });
    } else if (expiresAt !== undefined) await putGrant(tx, member, agent, site, { expiresAt });
    await events.emit('granted', tx, { member, agent, site, list: false });
    return site;
  });
}
