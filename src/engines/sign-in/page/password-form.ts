import { CODE, NEW_PASSWORD, SAVE, SIGN_IN } from '../words.ts';
import { isCodeField } from './code-form.ts';
import { formOf, labelOf, levelsApart, wordsOf } from './describe.ts';
import { boxAround, type Form, fieldsIn, rateIntent, rateTrap, rateUsername } from './form.ts';
import { best } from './rank.ts';
import { isPassword, type Scan } from './scan.ts';
import { findSubmit } from './submit-button.ts';

/** No sign-in page has more; a table of credentials may have thousands. */
const MOST_CANDIDATES = 12;
const FIELDS_BEFORE_PASSWORD = 4;
const OR_LINE = /^[-–— \t]*(?:or|oder|ou|oppure|или|または|或|또는)[-–— \t]*$/im;

/** The form that asks for an existing password, among sign-up, change-password and settings forms. */
export function findPasswordForm(scan: Scan, signedIn: boolean): Form | undefined {
  const passwords = scan.fields.filter((field) => isPassword(field) && !isCodeField(field));
  const forms = passwords.slice(0, MOST_CANDIDATES).map((password) => formAround(password, scan, signedIn));
  return best(forms, (form) => form.score, 0);
}

function formAround(password: HTMLInputElement, scan: Scan, signedIn: boolean): Form {
  const username = findUsername(password, scan);
  const submit = findSubmit(password, scan);
  const box = boxAround(password, username, submit);
  const others = fieldsIn(box, scan).filter((field) => field !== password && field !== username && !rateTrap(field));
  const label = submit ? labelOf(submit) : '';
  const saysSignIn = SIGN_IN.test(label);
  const intent = rateIntent(password, submit, box);
  const score =
    3 + intent + rateShape(password, others) + (username ? 1 : 0) - (!saysSignIn && SAVE.test(label) ? 7 : 0);
  const code = others.filter(isCodeField).slice(0, 1);
  return { kind: 'password', anchor: password, username, code, submit, box, score, doubtful: signedIn && !saysSignIn };
}

/** What a form's fields say in any language: signing in takes one password and little else. */
function rateShape(password: HTMLInputElement, others: HTMLInputElement[]): number {
  const autocomplete = password.getAttribute('autocomplete') ?? '';
  const morePasswords = others.filter((field) => isPassword(field) && !isCodeField(field));
  let score = -rateTrap(password) - Math.min(Math.max(others.length - 1, 0), 4);
  if (autocomplete.includes('current-password')) score += 2;
  // Sign-in forms say this too, to keep autofill away.
  if (autocomplete.includes('new-password')) score -= others.length > 0 ? 5 : 2;
  if (NEW_PASSWORD.test(wordsOf(password))) score -= 3;
  if (CODE.test(wordsOf(password))) score -= 1;
  if (!password.name && !password.id) score -= 0.5;
  if (morePasswords.length > 0) score -= 5;
  if (morePasswords.some((field) => field.autocomplete === 'new-password' || NEW_PASSWORD.test(wordsOf(field))))
    score -= 5;
  return score;
}

function findUsername(password: HTMLInputElement, scan: Scan): HTMLInputElement | undefined {
  const form = formOf(password);
  const earlier = scan.fields.slice(0, scan.fields.indexOf(password)).slice(-FIELDS_BEFORE_PASSWORD).reverse();
  const nearest = Math.min(...earlier.map((field) => levelsApart(password, field)));
  const username = best(
    earlier,
    (field) => {
      const distance = earlier.indexOf(field) / 2 + Math.min(levelsApart(password, field) - nearest, 3);
      // Some pages keep the two fields in two forms, but then the first one says clearly what it is.
      return rateUsername(field) - distance - (formOf(field) === form ? 0 : 5);
    },
    -2.5,
  );
  const before = username && earlier[earlier.indexOf(username) + 1];
  return before && rateUsername(before) >= rateUsername(username) && areAlternatives(before, username)
    ? before
    : username;
}

/** Where a line that says "or" stands between two fields, either will do, and the first is the usual one. */
function areAlternatives(first: HTMLInputElement, second: HTMLInputElement): boolean {
  if (formOf(first) !== formOf(second)) return false;
  const between = new Range();
  between.setStartAfter(first);
  between.setEndBefore(second);
  return OR_LINE.test(between.toString());
}
