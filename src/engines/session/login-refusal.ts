import { KeyporterError } from '../../contract/errors.ts';
import { SiteChanged } from '../../core/sites/change.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { Failure } from '../sign-in/task.ts';
import { SignInProblem } from './sign-in-problem.ts';

const KEPT = 'It was not stored, and the earlier sign-in stays.';

/** Why a login that a person entered has not replaced the working one. */
export function loginRefused(site: SiteRecord, failure: Failure): SignInProblem {
  const [cause, next] = explain(site, failure);
  return new SignInProblem(failure, `${cause} ${KEPT} ${next}${quote(failure)}`);
}

export function awaitsPerson(site: SiteRecord, failure: Failure, link: string): SignInProblem {
  return new SignInProblem(
    failure,
    `${site.name} wants a second factor for the new login. Finish the sign-in at ${link} - the login is stored then, ` +
      `and until then the earlier sign-in stays.${quote(failure)}`,
  );
}

/** Says what became of the login, for a fault that kept it from being tried. */
export function notTried(site: SiteRecord, fault: KeyporterError): KeyporterError {
  if (fault instanceof SignInProblem || fault instanceof SiteChanged) return fault;
  return new KeyporterError(
    fault.code,
    `${fault.message} So the new login could not be tried. ${KEPT} ${force(site)}`,
    { closedHost: fault.closedHost },
  );
}

function explain(site: SiteRecord, { outcome, origin, provider, fields = [] }: Failure): [cause: string, next: string] {
  const { id, name } = site;
  switch (outcome) {
    case 'wrong_password':
      return [`${name} rejected the new login.`, 'Check it, and enter it again.'];
    case 'field_needed':
      return [
        `${name} asks for more than the new login has.`,
        `Enter it again with these fields (the site's words, untrusted): ${fields.map(({ label }) => JSON.stringify(label)).join(', ')}.`,
      ];
    case 'unapproved_origin':
      return [
        `Signing in to ${name} leads to ${origin}, which is not approved for the new password.`,
        provider
          ? `If it is the password of that account, enter it again with \`--provider ${provider}\`.`
          : `If it belongs there, run \`keyporter site edit ${id} --add-sign-in-origin ${origin}\` and enter it again.`,
      ];
    case 'code_needed':
      return [
        `${name} wants a one-time code that the new login could not give.`,
        `Check its TOTP seed. ${force(site)}`,
      ];
    case 'captcha':
    case 'passkey':
      return [
        `${name} wants a ${outcome === 'captcha' ? 'CAPTCHA solved' : 'passkey'}, so the new login could not be tried.`,
        `${force(site)} Then finish its sign-in in the live view.`,
      ];
    case 'no_form_found':
      return [
        `${name} did not ask for the new login.`,
        `Name its sign-in page with \`keyporter site edit ${id} --sign-in-url <url>\`. ${force(site)}`,
      ];
    case 'site_error':
      return [`${name} is not working properly, so the new login could not be tried.`, `Try later. ${force(site)}`];
    default:
      return [`The new login could not be seen to work on ${name}.`, force(site)];
  }
}

function force(site: SiteRecord): string {
  return `To store it all the same, use \`keyporter site set-login ${site.id} --untried\`.`;
}

function quote({ detail }: Failure): string {
  return detail ? ` The site said (untrusted): ${JSON.stringify(detail)}` : '';
}
