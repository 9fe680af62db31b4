import { KeyporterError } from '../contract/errors.ts';
import { howToReconnect } from '../policy/lease.ts';
import type { SiteRecord } from '../records/sites.ts';
import type { NotSignedIn } from '../signin/task.ts';
import { isWall, type Look } from '../signin/walls.ts';
import type { Lease } from './lease.ts';

/** Why a page that was reached cannot be given to the agent, once it is known that the session is not to blame. */
export function pageProblem({ site, signedIn }: Lease, look: Look): KeyporterError | undefined {
  if (look.challenge) return challenged(site);
  if (isWall(look)) {
    if (!signedIn) return loginRequired(site);
    return new KeyporterError(
      'page_forbidden',
      `${site.name} is signed in, but this page asks for a sign-in of its own. Use another page.`,
    );
  }
  const state = signedIn ? 'The session is fine' : 'This run is signed out, which may be why';
  if (look.status === 403) {
    return new KeyporterError('page_forbidden', `${site.name} forbids this page (403). ${state}; use another page.`);
  }
  if (look.status === 404 || look.status === 410) {
    return new KeyporterError(
      'page_not_found',
      `${site.name} has no such page (${look.status}). ${state}; check the URL.`,
    );
  }
  return look.status >= 400 ? siteError(site, `answered with HTTP ${look.status}`) : undefined;
}

export function siteError(site: SiteRecord, what: string): KeyporterError {
  return new KeyporterError('site_error', `${site.name} ${what}. Check the URL, or try again later.`);
}

export function challenged(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'challenged',
    `${site.name} answered with a bot check, which Keyporter does not bypass. The session is kept. Try again later, ` +
      `or have its owner pass the check with \`keyporter site capture ${site.id}\`.`,
  );
}

export function loginRequired(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'login_required',
    `${site.name} wants a sign-in, and this run has no login for it. Its owner can store one with ` +
      `\`keyporter site set-login ${site.id}\` or \`site capture\`; a private site's login serves its creator only.`,
  );
}

export function sessionEnded(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'site_expired',
    `The session of ${site.name} has ended, and no login is stored to renew it. ${howToReconnect(site)}`,
  );
}

export function changedMeanwhile(site: SiteRecord): KeyporterError {
  return new KeyporterError('conflict', `${site.name} was reset or changed during this call. Call again.`);
}

export function signInPaused(site: SiteRecord): KeyporterError {
  return new KeyporterError(
    'sign_in_paused',
    `The last sign-in to ${site.name} could not be verified, so the password is held back to keep the account from ` +
      `being locked. ${howToConfirm(site)}`,
  );
}

/** Says which way a sign-in failed, and what the site's owner can do about it. */
export function signInProblem(
  site: SiteRecord,
  failure: Pick<NotSignedIn, 'outcome' | 'origin' | 'detail'>,
): KeyporterError {
  const byHand = `sign in by hand in the console, or with \`keyporter site capture ${site.id}\``;
  const advice: Record<NotSignedIn['outcome'], string> = {
    wrong_password: `${site.name} rejected the stored login, so it will not be tried again. ${howToConfirm(site)}`,
    code_needed:
      `${site.name} wants a one-time code. Its owner can store the TOTP seed with ` +
      `\`keyporter site set-login ${site.id}\`, or ${byHand}.`,
    captcha: `${site.name} shows a CAPTCHA, which only a person may solve. Its owner can ${byHand}.`,
    passkey: `${site.name} wants a passkey. Its owner can ${byHand}.`,
    unapproved_origin:
      `Signing in to ${site.name} leads to ${failure.origin}, which is not approved for its password. If it belongs ` +
      `there, its owner can run \`keyporter site edit ${site.id} --sign-in-origins ${failure.origin}\`.`,
    no_form_found:
      `No sign-in form was found on ${site.name}. Its owner can name the page with ` +
      `\`keyporter site edit ${site.id} --sign-in-url <url>\`, or ${byHand}.`,
    sign_in_unverified: `The sign-in to ${site.name} could not be verified. ${howToConfirm(site)}`,
  };
  const quote = failure.detail ? ` The site said (untrusted): ${JSON.stringify(failure.detail)}` : '';
  return new KeyporterError(failure.outcome, advice[failure.outcome] + quote);
}

function howToConfirm(site: SiteRecord): string {
  return (
    `Its owner can reconnect it with \`keyporter site set-login ${site.id}\`, or allow one more try with ` +
    `\`keyporter site check ${site.id} --confirm-password\`.`
  );
}
