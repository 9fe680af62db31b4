import { LOCKOUT, OUTAGE, rejectsLogin } from '../walls/answers.ts';
import { CAPTCHA, HINDERED, PASSWORD, plain, REJECTED, USERNAME } from '../walls/words.ts';
import { bareLabel } from './labels.ts';
import { newLines, type Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Line } from './view.ts';
import type { Visit } from './visit.ts';

/** A longer line is prose, and no message about this sign-in. */
const LONGEST_MESSAGE = 400;
const FEW_LINES = 3;
const SHORTEST_STEM = 4;

/**
 * Says why a form that was sent did not get in, if the site's answer makes that clear.
 *
 * `wrong_password` stops a login until a person acts, so only the site's own words about the login make it certain.
 */
export function judgeAnswer(visit: Visit, before: Sight, after: Sight): Failure | undefined {
  const lines = messages(before, after);
  const saying = (...all: RegExp[]): string | undefined =>
    lines.find((line) => all.every((words) => words.test(plain(line.text))))?.text;
  const status = visit.submission?.status;
  const detail = detailOf(before, after);
  const named = saying(REJECTED, PASSWORD) ?? saying(REJECTED, /credential/);
  // Some sites answer a wrong password with a 500.
  if (status === 500 && named) return guess(named);
  if (status === 0 || status === 429 || (status ?? 0) >= 500) {
    const said = status ? `HTTP ${status}. ${detail ?? ''}`.trim() : detail;
    return blocked(visit) ?? { outcome: 'site_error', detail: said };
  }
  // A page of the site may speak of databases too, among much else.
  const outage = after.form || after.sparse ? saying(OUTAGE) : undefined;
  if (named && !CAPTCHA.test(plain(named))) return outage ? guess(named) : { outcome: 'wrong_password', detail: named };
  if (saying(CAPTCHA) || after.form?.captcha) return { outcome: 'captcha', detail: saying(CAPTCHA) };
  const lockout = after.form || after.sparse ? saying(LOCKOUT) : undefined;
  if (lockout) return { outcome: 'sign_in_unverified', detail: lockout };
  if (outage) return { outcome: 'site_error', detail: outage };
  if (saying(HINDERED)) return { outcome: 'sign_in_unverified', detail: saying(HINDERED) };
  if (status === undefined && blocked(visit)) return blocked(visit);
  const rejection = after.form ? saying(REJECTED) : saying(REJECTED, USERNAME);
  if (rejection) {
    const isAboutLogin = (text: string): boolean =>
      rejectsLogin(text) || (REJECTED.test(text) && namesPassword(before, text));
    const certain = lines.find(({ text }) => isAboutLogin(plain(text)));
    return certain ? { outcome: 'wrong_password', detail: certain.text } : guess(rejection);
  }
  if (!after.form || status === undefined) return status === 401 ? guess(detail) : undefined;
  const complaint = lines.find(
    ({ text, error }) => (error || text.split(' ').length > 3) && namesPassword(before, plain(text)),
  );
  if (complaint?.error || (complaint && lines.length <= FEW_LINES))
    return { outcome: 'wrong_password', detail: complaint.text };
  return lines.some((line) => line.error) || [401, 403, 422].includes(status) ? guess(detail) : undefined;
}

/** Says why a sign-in failed when the site did not: the form merely came back, or nothing came of it. */
export function judgeSilence(visit: Visit, before: Sight, after: Sight): Failure {
  const { status = 0, redirects = 0 } = visit.submission ?? {};
  const said = messages(before, after);
  // A form that comes back by way of another page was accepted, and then its session did not hold.
  const redrawn = after.form?.expected.documentId !== before.form?.expected.documentId && redirects < 2;
  const cameBack = after.form?.kind === 'password' && status > 0 && (redrawn || (said.length > 0 && redirects < 2));
  const detail = detailOf(before, after);
  const isSilent = !said.some((line) => line.error);
  if (cameBack) return { ...guess(detail), isSilent };
  const unverified: Failure = { outcome: 'sign_in_unverified', detail, isSilent };
  return blocked(visit) ?? unverified;
}

/** Whether the page on which a sign-in ended says that the site is down, which is then why it failed. */
export function judgeOutage({ browser: { tab } }: Visit, last: Sight | undefined): Failure | undefined {
  if (tab.failure) return tab.outage && { outcome: 'site_error', detail: tab.outage.message };
  if (!last) return undefined;
  if (last.status >= 500 || last.status === 429) return { outcome: 'site_error', detail: `HTTP ${last.status}` };
  const isNotice = !last.form && !last.signInLink && !last.signOutLink && last.sparse;
  const notice = isNotice
    ? last.lines.find(({ text }) => text.length <= LONGEST_MESSAGE && OUTAGE.test(plain(text)))
    : undefined;
  return notice && { outcome: 'site_error', detail: notice.text };
}

/** In a language that no list has, the form's own label is the word. Its ending may be inflected. */
function namesPassword({ form }: Sight, message: string): boolean {
  const label = bareLabel(form?.passwordLabel ?? '');
  const stem = label.length > SHORTEST_STEM ? label.slice(0, -1) : label;
  return PASSWORD.test(message) || (stem.length > 1 && message.includes(stem));
}

function guess(detail: string | undefined): Failure {
  return { outcome: 'wrong_password', detail, isGuess: true };
}

/** The site's own words about what has just happened. */
export function detailOf(before: Sight, after: Sight): string | undefined {
  const lines = messages(before, after);
  const telling = (line: Line): boolean => [REJECTED, HINDERED, OUTAGE].some((words) => words.test(plain(line.text)));
  return (lines.find(telling) ?? lines.find((line) => line.error) ?? (lines.length <= FEW_LINES ? lines[0] : undefined))
    ?.text;
}

/** The password was kept from an origin, or the page was on its way to one that is not approved. */
function blocked({ refusals }: Visit): Failure | undefined {
  const refusal = refusals.find(({ secret }) => secret) ?? refusals.find(({ kind }) => kind === 'page');
  return refusal && { outcome: 'unapproved_origin', origin: refusal.origin };
}

function messages(before: Sight, after: Sight): Line[] {
  return newLines(before, after).filter((line) => line.text.length <= LONGEST_MESSAGE);
}
