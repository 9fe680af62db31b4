import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import { findEditableAgent } from '../../core/identity/agents.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import { defaultBoundary } from '../../core/policy/boundary.ts';
import { judgeGrant, reachOf, type ScopedCaller } from '../../core/policy/lease.ts';
import { judgeRequest } from '../../core/policy/reach.ts';
import { leaves } from '../../core/policy/scope.ts';
import { targetOf } from '../../core/policy/url.ts';
import { findGrant } from '../../core/sites/grants.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { RunConversation } from '../../tools/runs/run.ts';
import { holdsSecrets } from './holds-secrets.ts';
import { type Need, signInNeed } from './records.ts';
import { siteAt } from './site-at.ts';

/** An agent that asks, with the member whom it acts for. */
export interface Asker {
  caller: ScopedCaller & { agent: Named };
  member: Member;
  conversation: RunConversation | undefined;
}

export interface Lack {
  /** Absent when nothing is missing. */
  need: Need | undefined;
  /** Set when the agent can open the site already, so that its need is inferred from what it last met there. */
  usable?: SiteRecord;
}

/** A new login mends these. Whatever else stops a sign-in takes a person in the browser. */
const LOGIN_CAUSES = ['wrong_password', 'site_expired', 'sign_in_paused', null];
/** One step at a time, so that a person is offered to see each write before they are asked to let all go. */
const NEXT_ACCESS = { read: 'ask', ask: 'act', act: undefined } as const;
const RECENT_MS = 30 * 60_000;

/** Works out what stands between an agent and a URL. It goes by the store alone, and never by what the agent says. */
export async function findNeed(parts: Core, asker: Asker, url: URL): Promise<Lack> {
  const { db } = parts;
  const { caller, conversation } = asker;
  const found = await siteAt(db, caller, url);
  // A grant alone would not help an agent that opens only the sites that are listed for it.
  const isListed = leaves(caller.scope.listed, found?.site ?? { id: '' });
  const cannotAdd = isListed ? undefined : conversation ? await conversation.judgeAdding(false) : cannotAddSites();
  if (cannotAdd) throw cannotAdd;
  // No answer lifts a path limit, so nobody is asked for one that would leave the agent refused.
  const refusal = found && judgeRequest(reachOf(found), { url, method: 'GET', kind: 'page', redirected: false });
  if (refusal?.code === 'path_not_granted') throw refusal;
  if (!found?.grant || !isListed || judgeGrant(found.site, found.grant, timestamp())) {
    return { need: await siteNeed(parts, asker, url, found?.site) };
  }

  const { site, grant } = found;
  // Nobody can mend an outage, and the site is tried again unaided.
  if (site.problemCode === 'site_error' && site.retryAt)
    throw new KeyporterError('site_error', `${site.problemDetail}`);
  if (site.status === 'expired' || site.status === 'revoked') return { need: needToSignIn(site, site.problemCode) };
  const last = await findGrant(db, caller.agent.id, site.id);
  const met = refusal?.code ?? ((last?.refusedAt ?? '') > timestamp(-RECENT_MS) ? last?.refusal : null);
  const access = NEXT_ACCESS[grant.access];
  const act = access && { ...grantNeed('act', asker, url, site), access };
  if (grant.access === 'read' && (met === 'read_only_grant' || met === 'action_link'))
    return { need: act, usable: site };
  if (met === 'challenged') return { need: needToSignIn(site, met), usable: site };
  return { need: (await holdsSecrets(db, site.id)) ? act : needToSignIn(site, null), usable: site };
}

async function siteNeed({ db, dialer }: Core, asker: Asker, url: URL, site: SiteRecord | undefined): Promise<Need> {
  dialer.checkReachable(targetOf(url));
  await findEditableAgent(db, asker.member, asker.caller.agent.id).catch(() => {
    throw new KeyporterError(
      'forbidden',
      "Only this agent's creator or an admin can allow it a site, and you act for someone else. Ask one of them.",
    );
  });
  if (asker.conversation && site && !mayEdit(asker.member, site)) {
    throw new KeyporterError(
      'forbidden',
      `Only its creator or an admin can grant ${site.name}. Tell the user to ask them.`,
    );
  }
  return grantNeed('site', asker, url, site);
}

function grantNeed(
  kind: 'site' | 'act',
  { caller, member, conversation }: Asker,
  url: URL,
  site: SiteRecord | undefined,
): Need {
  const memberId = !site || mayEdit(member, site) ? member.id : site.creatorId;
  // A site that is allowed in a conversation serves only conversations, so that is a need of its own.
  const asked = kind === 'site' && conversation ? 'site-in-chat' : kind;
  const key = `${asked} ${caller.agent.id} ${site?.id ?? defaultBoundary(url)}`;
  return { kind, memberId, origin: url.origin, site, key };
}

/** A whole login is asked for on a private site only: on a shared one it would sign in everyone's runs. */
function needToSignIn(site: SiteRecord, cause: string | null): Need {
  const takesForm = cause === 'field_needed' || (!site.shared && LOGIN_CAUSES.includes(cause));
  return signInNeed(site, takesForm ? 'login' : 'takeover', cause);
}

export function cannotAddSites(): KeyporterError {
  return new KeyporterError(
    'site_not_listed',
    "This agent's definition does not list that site. Tell the user, who can add it in the console.",
  );
}
