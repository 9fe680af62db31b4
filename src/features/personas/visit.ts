import type { Named } from '../../contract/api/route.ts';
import type { RunInput } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { sitesByName, sitesByUrl, withScope } from '../../core/lease/find.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { chooseSite, judgeGrant, judgeLease, type ScopedCaller, type Terms } from '../../core/policy/lease.ts';
import type { Scope } from '../../core/policy/scope.ts';
import { resolveSettings } from '../../core/policy/site-settings.ts';
import { parseWebUrl, targetOf } from '../../core/policy/url.ts';
import { connectSite } from '../../core/sites/connect.ts';
import { listGrants, putGrant } from '../../core/sites/grants.ts';
import { findEditableSite, findSite, type SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { inTransaction } from '../handler.ts';
import { addConnection, listedIn } from '../runner/definitions.ts';
import { findModel } from '../runner/endpoints.ts';
import type { Plan } from '../runner/parts.ts';
import { ensurePersonaAgent, readPersonaAgent } from './own-agent.ts';
import { findPlayablePersona } from './records.ts';
import type { PersonaStore } from './tables.ts';

/** A grant that is there already stays as it is, since a person may have narrowed it. */
async function lend(db: Database, member: Member, agent: Named, site: SiteRecord): Promise<void> {
  const [given] = await listGrants(db, member, { agentId: agent.id, siteId: site.id });
  const refusal = judgeGrant(site, given ?? (await putGrant(db, member, agent, site, { access: 'act' })), timestamp());
  if (refusal) throw refusal;
  await addConnection(db, agent, site);
}

function ensureCovers(site: SiteRecord, target: URL): void {
  if (insideBoundary(site.domains, target)) return;
  throw new KeyporterError(
    'target_not_covered',
    `The login of ${site.name} is for ${site.domains.join(', ')}, which does not cover ${target.host}. Leave it out, ` +
      'or name a site for that host.',
  );
}

function ensureLeasable(caller: ScopedCaller, terms: Terms, target: URL): void {
  const refusal = judgeLease(caller, terms, target, timestamp());
  if (refusal) throw refusal;
}

/** An agent that was named gets nothing that it does not have: the sites must be listed and granted already. */
async function grantedSiteIds(
  store: PersonaStore,
  member: Member,
  agent: Named,
  target: URL,
  loginSiteIds: string[],
): Promise<string[]> {
  const { db } = store;
  const narrow = async (): Promise<Scope> => ({ listed: await listedIn(db, agent.id) });
  const caller = await withScope(store, { ...callerOf(member, agent), narrow });
  const named = await Promise.all(loginSiteIds.map(async (id) => (await sitesByName(db, caller, id))[0]));
  const fitting = chooseSite(caller, await sitesByUrl(db, caller, target), target, timestamp());
  return (named.length > 0 ? named : [fitting[0]]).map((found) => {
    if (!found) {
      throw new KeyporterError(
        'grant_missing',
        `${agent.name} has no grant for ${named.length > 0 ? 'one of those logins' : target.host}. Give it ` +
          'one with `keyporter grant add AGENT SITE --access act`, or leave the agent out.',
      );
    }
    ensureLeasable({ ...caller, scope: { ...caller.scope, logins: loginSiteIds } }, found, target);
    return found.site.id;
  });
}

/** A site of the member's own that covers the target, or else a new private one. The personas get no login from it. */
async function ownSiteFor(store: PersonaStore, member: Member, target: URL): Promise<SiteRecord> {
  const caller = { ...callerOf(member), scope: {} };
  const covering = await sitesByUrl(store.db, caller, target);
  const usable = covering.filter(({ site }) => site.creatorId === member.id && site.engine !== 'basic');
  const [found] = chooseSite(caller, usable, target, timestamp());
  return found?.site ?? connectSite(store, member, { url: target.origin });
}

/** Checks that personas can visit a target. The plan that it gives adds the site and grants that are missing. */
export async function planVisits(
  store: PersonaStore,
  member: Member,
  input: RunInput,
  agent: Named | undefined,
): Promise<Plan> {
  const { db } = store;
  const { task: text = null, model, personas = [] } = input;
  const target = parseWebUrl(input.target ?? '');
  // Without an agent of the caller's choosing the sites are granted for them, so they must be theirs to grant.
  const find = agent ? findSite : findEditableSite;
  const logins = await Promise.all((input.logins ?? []).map((name) => find(db, member, name)));
  for (const site of logins) ensureCovers(site, target);
  const loginSiteIds = [...new Set(logins.map(({ id }) => id))];
  const granted = agent && { agent, siteIds: await grantedSiteIds(store, member, agent, target, loginSiteIds) };
  if (!agent) {
    await findModel(db, member.workspaceId, model ?? (await readPersonaAgent(db, member))?.model ?? null);
    store.dialer.checkReachable(targetOf(target));
    resolveSettings({ url: target.origin });
    for (const site of logins) ensureLeasable({ ...callerOf(member), scope: {} }, { site, grant: null }, target);
  }
  const found = await Promise.all(personas.map((name) => findPlayablePersona(db, member, name)));
  const chosen = [
    ...new Map(found.map(({ id, name, persistent }) => [id, { id, name, persistent: !!persistent }])).values(),
  ];
  return async () => {
    const { agent: visitor, siteIds } =
      granted ?? (await inTransaction(store, (inside) => grantOwn(inside, member, target, logins)));
    const tasks = chosen.map((persona) => ({
      text,
      model,
      target: target.href,
      persona: { ...persona, siteIds, loginSiteIds },
    }));
    return { agent: visitor, tasks };
  };
}

/** Grants the sites to the member's own agent for personas. */
async function grantOwn(
  store: PersonaStore,
  member: Member,
  target: URL,
  logins: SiteRecord[],
): Promise<{ agent: Named; siteIds: string[] }> {
  const agent = await ensurePersonaAgent(store, member);
  const sites = logins.length > 0 ? logins : [await ownSiteFor(store, member, target)];
  for (const site of sites) await lend(store.db, member, agent, site);
  return { agent, siteIds: sites.map(({ id }) => id) };
}
