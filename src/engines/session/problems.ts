import { KeyporterError } from '../../contract/errors.ts';
import type { PageSigns } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { howToReconnect } from '../../core/policy/lease.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Verdict } from '../walls/compare.ts';
import { isWall, placeOf } from '../walls/judge.ts';
import { SIGN_IN_ADDRESS } from '../walls/links.ts';
import { howToConfirm } from './sign-in-problem.ts';

/** Some applications draw their way out behind the form, and whoever has no session has none. */
export function isWallFor({ signedIn }: Lease, signs: PageSigns): boolean {
  return isWall({ ...signs, signOutLink: signedIn && signs.signOutLink });
}

/** Why a page that was reached cannot be given to the agent, once it is known that the session is not to blame. */
export function pageProblem(lease: Lease, signs: PageSigns): KeyporterError | undefined {
  const { site, signedIn } = lease;
  if (signs.challenge) return challenged(site);
  if (isWallFor(lease, signs)) return wallProblem(lease);
  const state = signedIn ? 'The session is fine' : 'This run is signed out, which may be why';
  if (signs.status === 403) {
    return new KeyporterError('page_forbidden', `${site.name} forbids this page (403). ${state}; use another page.`);
  }
  if (signs.status === 404 || signs.status === 410) {
    return new KeyporterError(
      'page_not_found',
      `${site.name} has no such page (${signs.status}). ${state}; check the URL.`,
    );
  }
  return signs.status >= 400 ? siteError(site, `answered with HTTP ${signs.status}`) : undefined;
}

/** Why a page was not reached. A redirect to the sign-in page is a wall, whether or not the grant's paths cover it. */
export function blockedProblem(lease: Lease, signs: PageSigns, refusal: KeyporterError): KeyporterError {
  return refusal.code === 'path_not_granted' && wentToSignIn(lease, signs) ? wallProblem(lease) : refusal;
}

/** Whether a redirect was stopped on its way to where the site signs in. */
export function wentToSignIn({ site, session }: Lease, { blocked, place }: PageSigns): boolean {
  if (!blocked) return false;
  const wall = session.current?.probe?.signedOut;
  return (
    (!!wall?.moved && wall.place === place) ||
    (!!site.signInUrl && placeOf(new URL(site.signInUrl)) === place) ||
    site.signInOrigins.some((origin) => `${place}/`.startsWith(`${placeOf(new URL(origin))}/`)) ||
    SIGN_IN_ADDRESS.test(`//${place}`)
  );
}

function wallProblem({ site, signedIn }: Lease): KeyporterError {
  if (!signedIn) return loginRequired(site);
  return new KeyporterError(
    'page_forbidden',
    `${site.name} is signed in, but this page asks for a sign-in of its own. Use another page.`,
  );
}

/** Throws if a bot check or an outage kept a session from being tried. */
export function ensureNoObstacle(site: SiteRecord, verdict: Verdict | undefined): void {
  if (verdict === 'challenged') throw challenged(site);
  if (verdict === 'unavailable') throw siteError(site, 'is down or not answering properly. The session is kept');
}

export function partialPage(): KeyporterError {
  return new KeyporterError(
    'site_error',
    'The page could not load all of its data, so some of it is missing. Try again later.',
  );
}

function siteError(site: SiteRecord, what: string): KeyporterError {
  return new KeyporterError('site_error', `${site.name} ${what}. Check the URL, or try again later.`);
}

function challenged(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'challenged',
    `${site.name} answered with a bot check, which Keyporter does not bypass. The session is kept. Try again later, ` +
      `or have its owner pass the check: call request_access, or they run \`keyporter site capture ${site.id}\`.`,
  );
}

export function loginRequired(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'login_required',
    `${site.name} wants a sign-in, and this run has no login for it. Call request_access, or its owner can store one with ` +
      `\`keyporter site set-login ${site.id}\` or \`site capture\`; a private site's login serves its creator only.`,
  );
}

export function sessionEnded(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'site_expired',
    `The session of ${site.name} has ended, and no login is stored to renew it. ${howToReconnect(site)}`,
  );
}

export function signInPaused(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'sign_in_paused',
    `Signing in to ${site.name} did not work, and the site did not say why. The password is held back to keep the account from ` +
      `being locked. ${howToConfirm(site)}`,
  );
}

export function signInWaits(site: SiteRecord, until: string): KeyporterError {
  return new KeyporterError(
    'sign_in_paused',
    `The last sign-in to ${site.name} did not get through. ${triesAgain(until)}`,
  );
}

export function triesAgain(at: string): string {
  return `Nobody needs to act: Keyporter tries again from ${at.replace(/\.\d+/, '')} on.`;
}

export const UNCONFIRMED =
  'The site took the password, but every page seen so far is the same for strangers. Read a page that only members ' +
  "get, which confirms the sign-in, or have its owner make such a page the site's address.";

export function sessionsDoNotLast(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'sign_in_paused',
    `Every session of ${site.name} has ended right after its sign-in, so signing in is held to once a minute to keep ` +
      'the account from being locked. Try again then, with browser_open, which stays in the browser that signs in.',
  );
}

/** The site keeps this text, which may so outlive the link. */
export function takeoverAdvice(link: string): string {
  return `Its owner can finish the sign-in at ${link} - then call again. If that has expired, call request_access.`;
}
