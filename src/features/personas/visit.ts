import pLimit from 'p-limit';
import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import { callerOf } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import { standingsByName, standingsByUrl } from '../../core/lease/find.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import {
  type Caller,
  chooseSite,
  judgeGrant,
  judgeLease,
  type PlayedPersona,
  type Standing,
} from '../../core/policy/lease.ts';
import { resolveSettings } from '../../core/policy/site-settings.ts';
import { targetOf } from '../../core/policy/url.ts';
import { connectSite } from '../../core/sites/connect.ts';
import { listGrants, putGrant } from '../../core/sites/grants.ts';
import { findEditableSite, findSite, type SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { addConnection } from '../runner/definitions.ts';
import { findModel } from '../runner/endpoints.ts';
import { ensurePlayer, readPlayer } from './own-agent.ts';

export interface VisitRequest {
  target: URL;
  /** The sites whose logins the personas may use. */
  logins: string[];
  agent: Named | undefined;
  model: string | undefined;
}

/** Who plays the personas, and on which sites. */
export type Visit = { agent: Named } & Pick<PlayedPersona, 'siteIds' | 'loginSiteIds'>;

/** So that two requests for a new target do not each add a site for it. */
const inTurn = pLimit(1);

/** Checks that personas can visit a target. The function that it gives adds the site and grants that are missing. */
export async function planVisit(access: Access, member: Member, request: VisitRequest): Promise<() => Promise<Visit>> {
  const { db, dialer } = access;
  const { target, agent } = request;
  // Without an agent of the caller's choosing the sites are granted for them, so they must be theirs to grant.
  const find = agent ? findSite : findEditableSite;
  const logins = await Promise.all(request.logins.map((name) => find(db, member, name)));
  for (const site of logins) ensureCovers(site, target);
  const loginSiteIds = [...new Set(logins.map(({ id }) => id))];
  if (agent) {
    const siteIds = await grantedSiteIds(db, { ...callerOf(member, agent), builtIn: true }, target, loginSiteIds);
    return async () => ({ agent, siteIds, loginSiteIds });
  }
  await findModel(db, member.workspaceId, request.model ?? (await readPlayer(db, member))?.model ?? null);
  dialer.checkReachable(targetOf(target));
  resolveSettings({ url: target.origin });
  for (const site of logins) ensureLeasable(callerOf(member), { site, grant: null }, target);
  return () =>
    inTurn(async () => {
      const player = await ensurePlayer(db, member);
      const sites = logins.length > 0 ? logins : [await ownSiteFor(access, member, target)];
      for (const site of sites) await lend(db, member, player, site);
      return { agent: player, siteIds: sites.map(({ id }) => id), loginSiteIds };
    });
}

/** A grant that is there already stays as it is, since a person may have narrowed it. */
async function lend(db: Database, member: Member, player: Named, site: SiteRecord): Promise<void> {
  const [given] = await listGrants(db, member, { agentId: player.id, siteId: site.id });
  const refusal = judgeGrant(site, given ?? (await putGrant(db, member, player, site, { access: 'act' })), timestamp());
  if (refusal) throw refusal;
  await addConnection(db, player, site);
}

function ensureCovers(site: SiteRecord, target: URL): void {
  if (insideBoundary(site.domains, target)) return;
  throw new KeyporterError(
    'target_not_covered',
    `The login of ${site.name} is for ${site.domains.join(', ')}, which does not cover ${target.host}. Leave it out, ` +
      'or name a site for that host.',
  );
}

function ensureLeasable(caller: Caller, standing: Standing, target: URL): void {
  const refusal = judgeLease(caller, standing, target, timestamp());
  if (refusal) throw refusal;
}

/** An agent that was named gets nothing that it does not have: the sites must be listed and granted already. */
async function grantedSiteIds(
  db: Database,
  agentCaller: Caller,
  target: URL,
  loginSiteIds: string[],
): Promise<string[]> {
  const named = await Promise.all(loginSiteIds.map(async (id) => (await standingsByName(db, agentCaller, id))[0]));
  const fitting = chooseSite(agentCaller, await standingsByUrl(db, agentCaller, target), target, timestamp());
  const standings = named.length > 0 ? named : [fitting[0]];
  const siteIds = standings.map((standing) => standing?.site.id ?? '');
  const caller = { ...agentCaller, persona: { id: '', name: '', persistent: false, siteIds, loginSiteIds } };
  for (const standing of standings) {
    if (!standing) {
      throw new KeyporterError(
        'grant_missing',
        `${caller.agent?.name} has no grant for ${named.length > 0 ? 'one of those logins' : target.host}. Give it ` +
          'one with `keyporter grant add AGENT SITE --access act`, or leave the agent out.',
      );
    }
    ensureLeasable(caller, standing, target);
  }
  return siteIds;
}

/** A site of the member's own that covers the target, or else a new private one. The personas get no login from it. */
async function ownSiteFor(access: Access, member: Member, target: URL): Promise<SiteRecord> {
  const caller = callerOf(member);
  const covering = await standingsByUrl(access.db, caller, target);
  const usable = covering.filter(({ site }) => site.creatorId === member.id && site.engine !== 'basic');
  const [found] = chooseSite(caller, usable, target, timestamp());
  return found?.site ?? connectSite(access, member, { url: target.origin });
}
