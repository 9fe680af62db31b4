import type { Grant } from '../../contract/api/agents.ts';
import type { Named } from '../../contract/api/route.ts';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { type Boundary, boundaryFit } from './boundary.ts';
import { withinPaths } from './paths.ts';
import { judgeRequest, type Reach } from './reach.ts';
import { leaves, type Scope } from './scope.ts';
import { targetOf } from './url.ts';

/** Who wants to use a site. */
export interface Caller {
  workspaceId: string;
  /** The principal; null for an anonymous visitor. */
  memberId: string | null;
  /** Null when a member works on a site that they may edit, or the gateway checks it for them. */
  agent: Named | null;
  runId: string | null;
  narrow?: Narrower | undefined;
}

/** Works out a caller's scope as it is now. It is asked at every call, so a change counts from the next. */
export type Narrower = (caller: Caller) => Promise<Scope>;

/** A caller during one call. */
export interface ScopedCaller extends Caller {
  scope: Scope;
}

export type GrantTerms = Pick<Grant, 'access' | 'enabled' | 'confirmed' | 'paths' | 'showCredentials' | 'expiresAt'>;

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
export interface Terms {
  site: SiteTerms;
  grant: GrantTerms | null;
}

/** An expired site whose fault may pass by itself is tried again after this long. */
export const RETRY_MS = 60_000;

/** Whether this caller's runs get the site's login and session. The others browse signed out. */
export function isEntitled(caller: ScopedCaller, site: SiteTerms): boolean {
  return leaves(caller.scope.logins, site) && (site.shared || site.creatorId === caller.memberId);
}

/** Whose state a caller's signed-out browsing uses. State that a run holds starts empty, and goes when it ends. */
export function stateHolderOf({ scope, memberId, runId }: ScopedCaller): string {
  return scope.stateHolder ?? memberId ?? `${runId}`;
}

/** The checks of promise 2, in its order. Returns the first reason to refuse. */
export function judgeLease(
  caller: ScopedCaller,
  terms: Terms,
  url: URL | undefined,
  now: string,
): KeyporterError | undefined {
  const { site, grant } = terms;
  const entitled = isEntitled(caller, site);
  // An ungranted agent learns nothing about a site: not its state, and not whether it exists.
  const exists = site.workspaceId === caller.workspaceId && leaves(caller.scope.sites, site);
  if (!exists || (caller.agent ? !grant : !entitled)) return grantMissing();
  if (!leaves(caller.scope.listed, site)) return notListed(site);
  return (
    judgeStatus(site, entitled, now) ??
    (grant ? judgeGrant(site, grant, now) : undefined) ??
    (url && judgeRequest(reachOf(terms), { url, method: 'GET', kind: 'page', redirected: false }))
  );
}

export function reachOf({ site, grant }: Terms): Reach {
  const { access = 'read', paths = [], showCredentials = false } = grant ?? {};
  return { domains: site.domains, signInOrigins: [], strict: site.strict, access, paths, showCredentials };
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
export function chooseSite<T extends Terms>(caller: ScopedCaller, candidates: T[], url: URL, now: string): T[] {
  const narrow = (list: T[], keep: (candidate: T) => boolean): T[] => (list.some(keep) ? list.filter(keep) : list);
  const target = targetOf(url);
  const usable = narrow(
    candidates,
    ({ site, grant }) => leaves(caller.scope.listed, site) && !(grant && judgeGrant(site, grant, now)),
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
  // A wait that is longer than any that is set means that the clock was set back.
  const waitMs = Date.parse(site.retryAt ?? '') - Date.parse(now);
  const mayRetry = waitMs <= 0 || waitMs > 2 * RETRY_MS;
  if (site.status !== 'expired' || !entitled || mayRetry) return undefined;
  return new KeyporterError(
    (site.problemCode ?? 'site_expired') as ErrorCode,
    site.problemDetail ?? howToReconnect(site),
  );
}

function topFolder(url: URL): string {
  return /^\/([^/]+)\//.exec(url.pathname)?.[1] ?? '';
}
