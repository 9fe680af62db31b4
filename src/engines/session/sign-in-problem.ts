import type { ProblemFacts } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { PROVIDER_TITLES } from '../../contract/providers.ts';
import { howToReconnect } from '../../core/policy/lease.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Failure, NotSignedIn, Push } from '../sign-in/task.ts';

/** A failed sign-in, with what a person needs in order to mend it. */
export class SignInProblem extends KeyporterError {
  readonly facts: ProblemFacts;
  readonly push: Push | undefined;

  constructor({ outcome, origin, provider, fields, push }: Failure, detail: string) {
    super(outcome, detail);
    this.facts = { origin, provider, fields };
    this.push = push;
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
    code_needed: failure.push ? pushInWords(site, failure.push) : `${site.name} wants a one-time code.`,
    captcha: `${site.name} shows a CAPTCHA, which only a person may solve.`,
    passkey: passkeyInWords(site, failure),
    unapproved_origin: `Signing in to ${site.name} leads to ${failure.origin}, which ${
      failure.provider
        ? `gets only the password of a login that is marked as a ${PROVIDER_TITLES[failure.provider]} account`
        : 'is not approved for its password'
    }.`,
    no_form_found: `No sign-in form was found on ${site.name}${failure.passkey ? ', and it did not ask for the stored passkey' : ''}.`,
    sign_in_unverified: `The sign-in to ${site.name}${failure.passkey === 'signed' ? ' with its passkey' : ''} could not be verified.`,
  };
  const quote = failure.detail ? ` The site said (untrusted): ${JSON.stringify(failure.detail)}` : '';
  // A fault that passes, and a notification that waits, need no reconnecting.
  const mendsItself = failure.outcome === 'site_error' || failure.push?.state === 'waiting';
  const advice = next && !mendsItself ? `${next} ${howToReconnect(site)}` : (next ?? adviceFor(site, failure));
  return new SignInProblem(failure, `${causes[failure.outcome]} ${advice}${quote}`);
}

function passkeyInWords({ name }: SiteRecord, { passkey }: Failure): string {
  if (passkey === 'unknown' || passkey === 'unlisted')
    return `${name} refuses the stored passkey, which may have been deleted there. Its owner can add another in the live view.`;
  if (passkey === 'signed') return `${name} was given the stored passkey, and still wants one.`;
  if (passkey)
    return `${name} wants a passkey, but not the stored one, which signs in only on the origin where it was made.`;
  return `${name} wants a passkey. Its owner can add one for Keyporter in the live view.`;
}

function pushInWords({ name }: SiteRecord, { state, number }: Push): string {
  if (state === 'denied') return `The sign-in to ${name} was denied on its owner's phone.`;
  if (state === 'timed_out') return `The sign-in to ${name} was not approved on its owner's phone in time.`;
  if (state === 'unfinished') return `${name} no longer waits for its owner's phone, and is not signed in.`;
  const match = number ? `, with the number ${number}` : '';
  return `${name} waits for its owner to approve the sign-in on their phone${match}. Tell the user now: Keyporter goes on by itself once it is approved.`;
}

function adviceFor(site: SiteRecord, { outcome, origin, provider, push, fields = [] }: Failure): string {
  if (outcome === 'site_error') return 'Keyporter tries again by itself.';
  if (push) {
    return `No other notification is sent until its owner asks for one, with Check in the console or \`keyporter site check ${site.id}\`.`;
  }
  if (provider) {
    return `Approving the origin does not help. If the login is that account's, its owner can say so in the console, or with \`keyporter site set-login ${site.id} --provider ${provider}\`.`;
  }
  if (outcome === 'unapproved_origin') {
    return `If it belongs there, its owner can reconnect it with \`keyporter site edit ${site.id} --add-sign-in-origin ${origin}\`.`;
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
