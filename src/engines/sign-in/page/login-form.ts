import * as rules from '../../walls/forms.ts';
import { identifierWords } from '../../walls/words.ts';
import { classesOf, fieldOf, formOf, labelOf, levelsApart, lineage, namesOf } from './describe.ts';
import { boxAround, type Form, fieldsIn, isSignInPage } from './form.ts';
import { isPassword, isSparse, type Scan } from './scan.ts';
import { findSubmit } from './submit-button.ts';

const FIELDS_BEFORE_PASSWORD = 4;
const OR_LINE = /^[-–— \t]*(?:or|oder|ou|oppure|или|または|或|또는)[-–— \t]*$/im;

/** The form that asks for an existing password, among sign-up, change-password and settings forms. */
export function findPasswordForm(scan: Scan, signedIn: boolean): Form | undefined {
  const passwords = scan.fields.filter((field) => isPassword(field) && !rules.isCodeField(fieldOf(field)));
  const forms = passwords.slice(0, rules.MOST_CANDIDATES).map((password): Form => {
    const username = findUsername(password, scan);
    const { step, ...form } = formAround(password, username, scan);
    return { ...form, kind: 'password', ...rules.ratePasswordStep(step, !!username, signedIn) };
  });
  return rules.best(forms, (form) => form.score, 0);
}

/** The first step of a sign-in that asks for the password afterwards. */
export function findUsernameForm(scan: Scan): Form | undefined {
  const fields = scan.fields.slice(0, 50).filter((field) => !field.readOnly && rules.rateUsername(fieldOf(field)) >= 0);
  if (fields.length === 0) return undefined;
  const hasNothingElse = scan.fields.length === 1 && isSparse(scan);
  const page = { isAboutSignIn: isSignInPage(), hasHiddenPassword: scan.hasHiddenPassword, hasNothingElse };
  const forms = fields.slice(0, rules.MOST_CANDIDATES).map((username): Form => {
    const { step, ...form } = formAround(username, username, scan);
    const inFooter = lineage(username).some((above) => above.matches('footer,[role=contentinfo]'));
    const hasTextArea = !!form.box.querySelector('textarea:not([name*=captcha])');
    return { ...form, kind: 'username', code: [], ...rules.rateUsernameStep(step, { ...page, inFooter, hasTextArea }) };
  });
  return rules.best(forms, (form) => form.score, 0);
}

function formAround(
  anchor: HTMLInputElement,
  username: HTMLInputElement | undefined,
  scan: Scan,
): Omit<Form, 'kind' | 'score' | 'doubtful'> & { step: rules.Step } {
  const submit = findSubmit(anchor, scan);
  const box = boxAround(anchor, username, submit);
  const others = fieldsIn(box, scan).filter((field) => field !== anchor && field !== username && !fieldOf(field).trap);
  const form = formOf(anchor);
  const path = URL.parse(form?.getAttribute('action') || 'about:', document.baseURI)?.pathname ?? '';
  const named = [anchor, box, form, submit].map((part) => (part ? namesOf(part) : ''));
  const names = `${named.join(' ')} ${classesOf(form ?? box)} ${identifierWords(path)}`;
  const step = { field: fieldOf(anchor), others: others.map(fieldOf), button: submit ? labelOf(submit) : '', names };
  const code = others.filter((field) => rules.isCodeField(fieldOf(field))).slice(0, 1);
  return { anchor, username, submit, box, step, code };
}

function findUsername(password: HTMLInputElement, scan: Scan): HTMLInputElement | undefined {
  const form = formOf(password);
  const earlier = scan.fields.slice(0, scan.fields.indexOf(password)).slice(-FIELDS_BEFORE_PASSWORD).reverse();
  const nearest = Math.min(...earlier.map((field) => levelsApart(password, field)));
  const username = rules.best(
    earlier,
    (field) => {
      const distance = earlier.indexOf(field) / 2 + Math.min(levelsApart(password, field) - nearest, 3);
      // Some pages keep the two fields in two forms, but then the first one says clearly what it is.
      return rules.rateUsername(fieldOf(field)) - distance - (formOf(field) === form ? 0 : 5);
    },
    -2.5,
  );
  const before = username && earlier[earlier.indexOf(username) + 1];
  const isAsLikely = before && rules.rateUsername(fieldOf(before)) >= rules.rateUsername(fieldOf(username));
  return isAsLikely && areAlternatives(before, username) ? before : username;
}

/** Where a line that says "or" stands between two fields, either will do, and the first is the usual one. */
function areAlternatives(first: HTMLInputElement, second: HTMLInputElement): boolean {
  if (formOf(first) !== formOf(second)) return false;
  const between = new Range();
  between.setStartAfter(first);
  between.setEndBefore(second);
  return OR_LINE.test(between.toString());
}
