import type { Named } from '../../contract/api/route.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/time.ts';
import type { Access } from '../../core/core.ts';
import { findEditableAgent } from '../../core/identity/agents.ts';
import { type Member, mayEdit } from '../../core/identity/members.ts';
import type { SiteStanding } from '../../core/lease/find.ts';
import { defaultBoundary } from '../../core/policy/boundary.ts';
import { type Caller, judgeGrant, reachOf } from '../../core/policy/lease.ts';
import { judgeRequest } from '../../core/policy/reach.ts';
import { targetOf } from '../../core/policy/url.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Database } from '../../core/store/database.ts';
import { judgeAdding } from '../chat/adding-rules.ts';
import { addingTermsOf } from '../chat/website-access.ts';
import { holdsSecrets } from './list.ts';
import { type Need, signInNeed } from './records.ts';
import { siteAt } from './site-at.ts';

/** An agent that asks, with the member whom it acts for. */
export interface Asker {
  caller: Caller & { agent: Named };
  member: Member;
}

export interface Finding {
  /** Absent when nothing is missing. */
  need: Need | undefined;
  /** Set when the agent can open the site already, so that its need is inferred from what it last met there. */
  usable?: SiteRecord;
}

/** A new login mends these. Whatever else stops a sign-in takes a person in the browser. */
const LOGIN_CAUSES = ['wrong_password', 'site_expired', 'sign_in_paused', null];
const RECENT_MS = 30 * 60_000;

/** Works out what stands between an agent and a URL. It goes by the store alone, and never by what the agent says. */
export async function findNeed(access: Access, asker: Asker, url: URL): Promise<Finding> {
  const { db } = access;
  const { caller } = asker;
  const standing = await siteAt(db, caller, url);
  if (caller.builtIn && !(await isListed(db, caller, standing))) {
    const verdict = judgeAdding(await addingTermsOf(db, caller), false);
    if (verdict instanceof KeyporterError) throw verdict;
  }
  if (!standing?.grant || standing.unlisted || judgeGrant(standing.site, standing.grant, timestamp())) {
    return { need: await siteNeed(access, asker, url, standing?.site) };
  }
  const { site, grant } = standing;
  const refusal = judgeRequest(reachOf(standing), { url, method: 'GET', kind: 'page', redirected: false });
  if (refusal?.code === 'path_not_granted') throw refusal;
  if (site.status === 'expired' || site.status === 'revoked') return { need: needToSignIn(site, site.problemCode) };
  const met = refusal?.code ?? (await lastRefusal(db, caller, site));
  const act = grant.access === 'read' ? grantNeed('act', asker, url, site) : undefined;
  if (act && (met === 'read_only_grant' || met === 'action_link')) return { need: act, usable: site };
  if (met === 'challenged') return { need: needToSignIn(site, met), usable: site };
  return { need: (await holdsSecrets(db, site.id)) ? act : needToSignIn(site, null), usable: site };
}

/** A built-in agent opens only the sites that are listed for it, so a grant alone would not help it. */
async function isListed(db: Database, { agent }: Asker['caller'], standing?: SiteStanding): Promise<boolean> {
  if (!standing) return false;
  if (standing.grant) return !standing.unlisted;
  const listed = db.selectFrom('connections').select('siteId').where('agentId', '=', agent.id);
  return (await listed.where('siteId', '=', standing.site.id).executeTakeFirst()) !== undefined;
}

async function siteNeed({ db, dialer }: Access, asker: Asker, url: URL, site: SiteRecord | undefined): Promise<Need> {
  dialer.checkReachable(targetOf(url));
  await findEditableAgent(db, asker.member, asker.caller.agent.id).catch(() => {
    throw new KeyporterError(
      'forbidden',
      "Only this agent's creator or an admin can allow it a site, and you act for someone else. Ask one of them.",
    );
  });
  if (asker.caller.conversation && site && !mayEdit(asker.member, site)) {
    throw new KeyporterError(
      'forbidden',
      `Only its creator or an admin can grant ${site.name}. Tell the user to ask them.`,
    );
  }
  return grantNeed('site', asker, url, site);
}

function grantNeed(kind: 'site' | 'act', { caller, member }: Asker, url: URL, site: SiteRecord | undefined): Need {
  const memberId = !site || mayEdit(member, site) ? member.id : site.creatorId;
  // A site that is allowed in a conversation serves only conversations, so that is a need of its own.
  const asked = kind === 'site' && caller.conversation ? 'site-in-chat' : kind;
  const key = `${asked} ${caller.agent.id} ${site?.id ?? defaultBoundary(url)}`;
  return { kind, memberId, origin: url.origin, site, key };
}

/** The login form is for a private site only: a login on a shared one would sign in everyone's runs. */
function needToSignIn(site: SiteRecord, cause: string | null): Need {
  return signInNeed(site, !site.shared && LOGIN_CAUSES.includes(cause) ? 'login' : 'takeover', cause);
}

async function lastRefusal(
  db: Database,
  { agent, workspaceId }: Asker['caller'],
  site: SiteRecord,
): Promise<string | null> {
  const row = await db
    .selectFrom('audit')
    .select('reason')
    .where((eb) => eb.and({ workspaceId, siteId: site.id, agentId: agent.id, decision: 'refused' }))
    .where('at', '>', timestamp(-RECENT_MS))
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  return row?.reason ?? null;
}
