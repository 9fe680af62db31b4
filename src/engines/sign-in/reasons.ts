import { CAPTCHA, HINDERED, PASSWORD, plain, REJECTED, USERNAME } from '../walls/words.ts';
import { newLines, type Sight } from './sight.ts';
import type { Failure } from './task.ts';
import type { Line } from './view.ts';
import type { Visit } from './visit.ts';

/** A longer line is prose, and no message about this sign-in. */
const LONGEST_MESSAGE = 400;

/**
 * Says why a form that was sent did not get in, if the site's answer makes that clear.
 *
 * `wrong_password` stops a login until a person acts, so a fault of the site's own must not pass for it.
 */
export function judgeAnswer(visit: Visit, before: Sight, after: Sight): Failure | undefined {
  const lines = messages(before, after);
  const saying = (...all: RegExp[]): string | undefined =>
    lines.find((line) => all.every((words) => words.test(plain(line.text))))?.text;
  const status = visit.submission?.status;
  const detail = detailOf(before, after);
  if (status === 0 || status === 429 || (status ?? 0) >= 500) {
    const said = status ? `HTTP ${status}. ${detail ?? ''}`.trim() : detail;
    return blocked(visit) ?? { outcome: 'sign_in_unverified', detail: said };
  }
  const named = saying(REJECTED, PASSWORD) ?? saying(REJECTED, /credential/);
  if (named && !CAPTCHA.test(plain(named))) return { outcome: 'wrong_password', detail: named };
  if (saying(CAPTCHA) || after.form?.captcha) return { outcome: 'captcha', detail: saying(CAPTCHA) };
  if (saying(HINDERED)) return { outcome: 'sign_in_unverified', detail: saying(HINDERED) };
  if (status === undefined && blocked(visit)) return blocked(visit);
  const rejection = after.form ? saying(REJECTED) : saying(REJECTED, USERNAME);
  const marked =
    after.form && status !== undefined && (lines.some((line) => line.error) || [401, 403, 422].includes(status));
  return rejection || marked || status === 401 ? { outcome: 'wrong_password', detail: rejection ?? detail } : undefined;
}

/** Says why a sign-in failed when the site did not: the form merely came back, or nothing came of it. */
export function judgeSilence(visit: Visit, before: Sight, after: Sight): Failure {
  const { status = 0, redirects = 0 } = visit.submission ?? {};
  const said = messages(before, after).length > 0;
  // A form that comes back by way of another page was accepted, and then its session did not hold.
  const redrawn = after.form?.expected.documentId !== before.form?.expected.documentId && redirects < 2;
  const rejected = after.form?.kind === 'password' && status > 0 && (redrawn || (said && redirects < 2));
  const detail = detailOf(before, after);
  return rejected
    ? { outcome: 'wrong_password', detail }
    : (blocked(visit) ?? { outcome: 'sign_in_unverified', detail });
}

/** The site's own words about what has just happened. */
export function detailOf(before: Sight, after: Sight): string | undefined {
  const lines = messages(before, after);
  const telling = (line: Line): boolean => [REJECTED, HINDERED].some((words) => words.test(plain(line.text)));
  return (lines.find(telling) ?? lines.find((line) => line.error) ?? (lines.length <= 3 ? lines[0] : undefined))?.text;
}

/** The password was kept from an origin, or the page was on its way to one that is not approved. */
function blocked({ refusals }: Visit): Failure | undefined {
  const refusal = refusals.find(({ secret }) => secret) ?? refusals.find(({ kind }) => kind === 'page');
  return refusal && { outcome: 'unapproved_origin', origin: refusal.origin };
}

function messages(before: Sight, after: Sight): Line[] {
  return newLines(before, after).filter((line) => line.text.length <= LONGEST_MESSAGE);
}
