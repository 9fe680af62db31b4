import type { ProblemFacts } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { howToReconnect } from '../../core/policy/lease.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Failure, NotSignedIn } from '../sign-in/task.ts';

/** A failed sign-in, with what a person needs in order to mend it. */
export class SignInProblem extends KeyporterError {
  readonly facts: ProblemFacts;

  constructor({ outcome, origin, provider, fields }: Failure, detail: string) {
    super(outcome, detail);
    this.facts = { origin, provider, fields };
  }
}

/**
 * Says which way a sign-in failed, and what the site's owner can do about it.
 *
 * @param next What to do, in place of the usual advice.
 */
export function signInProblem(site: SiteRecord, failure: Failure, next?: string): SignInProblem {
  const causes: Record<NotSignedIn['outcome'], string> = {
    wrong_password: `${site.name} rejected the stored login, so it will not be tried again.`,
    field_needed: `${site.name} asks for more than the login has (its words, untrusted): ${failure.fields?.map(({ label }) => JSON.stringify(label)).join(', ')}.`,
    site_error: `${site.name} is not working properly, so the sign-in did not get through.`,
    code_needed: `${site.name} wants a one-time code.`,
    captcha: `${site.name} shows a CAPTCHA, which only a person may solve.`,
    passkey: `${site.name} wants a passkey.`,
    unapproved_origin: `Signing in to ${site.name} leads to ${failure.origin}, which is not approved for its password.`,
    no_form_found: `No sign-in form was found on ${site.name}.`,
    sign_in_unverified: `The sign-in to ${site.name} could not be verified.`,
  };
  const quote = failure.detail ? ` The site said (untrusted): ${JSON.stringify(failure.detail)}` : '';
  const advice = next ? `${next} ${howToReconnect(site)}` : adviceFor(site, failure);
  return new SignInProblem(failure, `${causes[failure.outcome]} ${advice}${quote}`);
}

function adviceFor(site: SiteRecord, { outcome, origin, fields = [] }: Failure): string {
  if (outcome === 'unapproved_origin') {
    return `If it belongs there, its owner can reconnect it with \`keyporter site edit ${site.id} --sign-in-origins ${origin}\`.`;
  }
  if (outcome === 'field_needed') {
    const value = fields[0]?.kind === 'tick' ? '' : '=<value>';
    return `Call request_access, or its owner can add it in the console or with \`keyporter site set-login ${site.id} --field <label>${value}\`.`;
  }
  if (outcome !== 'no_form_found') return howToConfirm(site);
  return (
    `To reconnect it, its owner can name the page with \`keyporter site edit ${site.id} --sign-in-url <url>\`, or sign in by hand in ` +
    `the console, or with \`keyporter site capture ${site.id}\`.`
  );
}

export function howToConfirm(site: SiteRecord): string {
  return (
    `Its owner can reconnect it with \`keyporter site set-login ${site.id}\`, or allow one more try with ` +
    `\`keyporter site check ${site.id} --confirm-password\`.`
  );
}
