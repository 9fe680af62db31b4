import { KeyporterError } from '../../contract/errors.ts';
import type { PageSigns } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { howToReconnect } from '../../core/policy/lease.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { NotSignedIn } from '../sign-in/task.ts';
import { isWall, type Verdict } from '../walls/judge.ts';

/** Why a page that was reached cannot be given to the agent, once it is known that the session is not to blame. */
export function pageProblem({ site, signedIn }: Lease, signs: PageSigns): KeyporterError | undefined {
  if (signs.challenge) return challenged(site);
  if (isWall(signs)) {
    if (!signedIn) return loginRequired(site);
    return new KeyporterError(
      'page_forbidden',
      `${site.name} is signed in, but this page asks for a sign-in of its own. Use another page.`,
    );
  }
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

/** Throws if a bot check or an outage kept a session from being tried. */
export function ensureNoObstacle(site: SiteRecord, verdict: Verdict | undefined): void {
  if (verdict === 'challenged') throw challenged(site);
  if (verdict === 'unavailable') throw siteError(site, 'is not answering properly, so the session could not be tried');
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
    `The last sign-in to ${site.name} could not be verified, so the password is held back to keep the account from ` +
      `being locked. ${howToConfirm(site)}`,
  );
}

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

/**
 * Says which way a sign-in failed, and what the site's owner can do about it.
 *
 * @param next What to do, in place of the usual advice.
 */
export function signInProblem(
  site: SiteRecord,
  failure: Pick<NotSignedIn, 'outcome' | 'origin' | 'detail'>,
  next?: string,
): KeyporterError {
  const causes: Record<NotSignedIn['outcome'], string> = {
    wrong_password: `${site.name} rejected the stored login, so it will not be tried again.`,
    code_needed: `${site.name} wants a one-time code.`,
    captcha: `${site.name} shows a CAPTCHA, which only a person may solve.`,
    passkey: `${site.name} wants a passkey.`,
    unapproved_origin: `Signing in to ${site.name} leads to ${failure.origin}, which is not approved for its password.`,
    no_form_found: `No sign-in form was found on ${site.name}.`,
    sign_in_unverified: `The sign-in to ${site.name} could not be verified.`,
  };
  const quote = failure.detail ? ` The site said (untrusted): ${JSON.stringify(failure.detail)}` : '';
  const advice = next ? `${next} ${howToReconnect(site)}` : adviceFor(site, failure);
  return new KeyporterError(failure.outcome, `${causes[failure.outcome]} ${advice}${quote}`);
}

function adviceFor(site: SiteRecord, { outcome, origin }: Pick<NotSignedIn, 'outcome' | 'origin'>): string {
  if (outcome === 'unapproved_origin') {
    return `If it belongs there, its owner can reconnect it with \`keyporter site edit ${site.id} --sign-in-origins ${origin}\`.`;
  }
  if (outcome !== 'no_form_found') return howToConfirm(site);
  return (
    `To reconnect it, its owner can name the page with \`keyporter site edit ${site.id} --sign-in-url <url>\`, or sign in by hand in ` +
    `the console, or with \`keyporter site capture ${site.id}\`.`
  );
}

function howToConfirm(site: SiteRecord): string {
  return (
    `Its owner can reconnect it with \`keyporter site set-login ${site.id}\`, or allow one more try with ` +
    `\`keyporter site check ${site.id} --confirm-password\`.`
  );
}
