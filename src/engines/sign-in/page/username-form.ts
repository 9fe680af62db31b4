import { NEXT, RECOVER, SAVE, SEARCH, SIGN_UP } from '../words.ts';
import { labelOf, lineage } from './describe.ts';
import { boxAround, type Form, fieldsIn, isSignInPage, rateIntent, rateTrap, rateUsername } from './form.ts';
import { best } from './rank.ts';
import { isPassword, isSparse, type Scan } from './scan.ts';
import { findSubmit } from './submit-button.ts';

const MOST_CANDIDATES = 8;
/** Below this a lone field may as well be a newsletter box. */
const CONVINCING = 6;

/** The first step of a sign-in that asks for the password afterwards. */
export function findUsernameForm(scan: Scan): Form | undefined {
  const fields = scan.fields.slice(0, 50).filter((field) => !field.readOnly && rateUsername(field) >= 0);
  if (fields.length === 0) return undefined;
  const context = (isSignInPage() ? 3 : 0) + (scan.hasHiddenPassword ? 1 : 0);
  const forms = fields.slice(0, MOST_CANDIDATES).map((field) => formAround(field, scan, context));
  return best(forms, (form) => form.score, 0);
}

function formAround(username: HTMLInputElement, scan: Scan, context: number): Form {
  const submit = findSubmit(username, scan);
  const box = boxAround(username, submit);
  const label = submit ? labelOf(submit) : '';
  const others = fieldsIn(box, scan).filter((field) => field !== username && !rateTrap(field));
  let score = context + Math.min(rateUsername(username), 3) + rateIntent(username, submit, box) - 2 * others.length;
  if (/username|webauthn/.test(username.getAttribute('autocomplete') ?? '')) score += 3;
  // A checkout goes on from an e-mail address too, but not on a page that holds nothing else.
  if (NEXT.test(label) && scan.fields.length === 1 && isSparse(scan)) score += 3;
  if (lineage(username).some((above) => above.matches('footer,[role=contentinfo]'))) score -= 4;
  const forSomethingElse = [SIGN_UP, RECOVER, SAVE, SEARCH].some((words) => label.search(words) === 0);
  if (forSomethingElse || others.some(isPassword) || box.querySelector('textarea:not([name*=captcha])')) score -= 10;
  return { kind: 'username', anchor: username, username, code: [], submit, box, score, doubtful: score < CONVINCING };
}
