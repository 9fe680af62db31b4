import type { Channel } from '../../contract/api/conversations.ts';
import type { Named } from '../../contract/api/route.ts';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import { type Boundary, boundaryFit } from './boundary.ts';
import { withinPaths } from './paths.ts';
import { judgeRequest, type Reach } from './reach.ts';
import { targetOf } from './url.ts';

/** Who wants to use a site. */
export interface Caller {
  workspaceId: string;
  /** The principal; null for an anonymous visitor. */
  memberId: string | null;
  /** Null when a member works on a site that they may edit, or the gateway checks it for them. */
  agent: Named | null;
  runId: string | null;
  /** Keyporter runs the agent from its definition, so a site must be listed there as well as granted. */
  builtIn?: boolean;
  persona?: PlayedPersona | undefined;
  /** Such a run may also open the sites that its member allowed in conversations. */
  conversation?: { id: string; channel: Channel } | undefined;
}

/** The persona that a run plays. */
export interface PlayedPersona extends Named {
  /** It keeps its account, address and session between runs. */
  persistent: boolean;
  /** The only sites that the run may open. All of them cover its target. */
  siteIds: string[];
  /** Those among them whose login it may use. */
  loginSiteIds: string[];
  /** Set as its play is prepared: the password that the gateway types for it, and the boundary that it was made for. */
  account?: { password: Secret; domains: Boundary };
}

export interface GrantTerms {
  access: 'read' | 'act';
  enabled: boolean;
  confirmed: boolean;
  paths: string[];
  expiresAt: string | null;
}

export interface SiteTerms extends Named {
  workspaceId: string;
  creatorId: string;
  url: string;
  domains: Boundary;
  strict: boolean;
  shared: boolean;
  status: 'new' | 'active' | 'expired' | 'revoked';
  problemCode: string | null;
  problemDetail: string | null;
  retryAt: string | null;
}

/** A site together with the caller's grant for it. */
export interface Standing {
  site: SiteTerms;
  grant: GrantTerms | null;
  /** The caller is built in, and its definition does not list the site. */
  unlisted?: boolean;
}

/** Whether this caller's runs get the site's login and session. The others browse signed out. */
export function isEntitled(caller: Caller, site: SiteTerms): boolean {
  const isNamed = caller.persona?.loginSiteIds.includes(site.id) ?? true;
  return isNamed && (site.shared || site.creatorId === caller.memberId);
}

/** Whose state a caller's signed-out browsing uses. State that a run holds starts empty, and goes when it ends. */
export function stateHolderOf({ persona, memberId, runId }: Caller): string {
  if (persona) return persona.persistent ? persona.id : `${runId}`;
  return memberId ?? `${runId}`;
}

/** The checks of promise 2, in its order. Returns the first reason to refuse. */
export function judgeLease(
  caller: Caller,
  standing: Standing,
  url: URL | undefined,
  now: string,
): KeyporterError | undefined {
  const { site, grant } = standing;
  const entitled = isEntitled(caller, site);
  // An ungranted agent learns nothing about a site: not its state, and not whether it exists.
  if (site.workspaceId !== caller.workspaceId || (caller.agent ? !grant : !entitled)) return grantMissing();
  if (standing.unlisted) return notListed(site);
  return (
    judgeStatus(site, entitled, now) ??
    (grant ? judgeGrant(site, grant, now) : undefined) ??
    (url && judgeRequest(reachOf(standing), { url, method: 'GET', kind: 'page', redirected: false }))
  );
}

export function reachOf({ site, grant }: Standing): Reach {
  const { access = 'read', paths = [] } = grant ?? {};
  return { domains: site.domains, signInOrigins: [], strict: site.strict, access, paths };
}

export function judgeGrant(site: Named, grant: GrantTerms, now: string): KeyporterError | undefined {
  const refuse = (code: ErrorCode, cause: string, option: string): KeyporterError =>
    new KeyporterError(
      code,
      `This agent's grant for ${site.name} ${cause}. The site's owner can restore it with ` +
        `\`keyporter grant add <agent> ${site.id}${option}\`.`,
    );
  if (!grant.enabled) return refuse('grant_disabled', 'is switched off', '');
  if (grant.expiresAt !== null && grant.expiresAt <= now) {
    return refuse('grant_expired', `expired at ${grant.expiresAt}`, ' --expires <when>');
  }
  return grant.confirmed ? undefined : refuse('grant_unconfirmed', 'is on hold, as someone else edited the agent', '');
}

export function grantMissing(): KeyporterError {
  return new KeyporterError(
    'grant_missing',
    'This agent has no grant for that site. Its owner can give one with `keyporter grant add <agent> <site>`; ' +
      'list_sites shows what is granted, or call request_access.',
  );
}

/** How a site's owner gets it working again. */
export function howToReconnect(site: Named): string {
  return (
    `Its owner can reconnect it in the console, or with \`keyporter site set-login ${site.id}\`, ` +
    '`site capture` or `site import`. Its grants stay.'
  );
}

/**
 * Picks the site that a URL means, among those whose boundary covers it. A site's status plays no part: falling back
 * from an expired account to another one would return the wrong person's data.
 */
export function chooseSite<T extends Standing>(caller: Caller, candidates: T[], url: URL, now: string): T[] {
  const narrow = (list: T[], keep: (candidate: T) => boolean): T[] => (list.some(keep) ? list.filter(keep) : list);
  const target = targetOf(url);
  const usable = narrow(
    candidates,
    ({ site, grant, unlisted }) => !unlisted && !(grant && judgeGrant(site, grant, now)),
  );
  const permitted = narrow(usable, ({ grant }) => withinPaths(grant?.paths ?? [], url));
  const bestFit = Math.max(...permitted.map(({ site }) => boundaryFit(site.domains, target)));
  const closest = narrow(permitted, ({ site }) => boundaryFit(site.domains, target) === bestFit);
  const inFolder = narrow(closest, ({ site }) => ['', topFolder(url)].includes(topFolder(new URL(site.url))));
  return narrow(inFolder, ({ site }) => isEntitled(caller, site));
}

function notListed(site: Named): KeyporterError {
  return new KeyporterError(
    'site_not_listed',
    `${site.name} is granted, but this agent's definition does not list it. Add it under \`connections:\` and run ` +
      '`keyporter agent apply`, or tick it in the console.',
  );
}

function judgeStatus(site: SiteTerms, entitled: boolean, now: string): KeyporterError | undefined {
  if (site.status === 'revoked') {
    return new KeyporterError('site_revoked', `Access to ${site.name} was revoked. ${howToReconnect(site)}`);
  }
  const mayRetry = site.retryAt !== null && site.retryAt <= now;
  if (site.status !== 'expired' || !entitled || mayRetry) return undefined;
  return new KeyporterError(
    (site.problemCode ?? 'site_expired') as ErrorCode,
    site.problemDetail ?? howToReconnect(site),
  );
}

function topFolder(url: URL): string {
  return /^\/([^/]+)\//.exec(url.pathname)?.[1] ?? '';
}
