import { isVisible } from '../../view/page/visible.ts';
import * as rules from '../../walls/forms.ts';
import { identifierWords, plain } from '../../walls/words.ts';
import { findBoxes } from './code-form.ts';
import { areAlternatives, classesOf, fieldOf, formOf, labelOf, levelsApart, lineage, namesOf } from './describe.ts';
import { isClaimed } from './extras.ts';
import { type AnyForm, boxAround, type Form, fieldsIn, isSignInPage } from './form.ts';
import { isMasked } from './masking.ts';
import { isSparse, type Scan } from './scan.ts';
import { findSubmit } from './submit-button.ts';
import { isWritable } from './wake.ts';

const FIELDS_BEFORE_PASSWORD = 4;
const FIRST_FIELDS = 50;
const NO_FIELD: rules.Field = { type: '', name: '', label: '', words: '', autocomplete: '', trap: 0 };

/** The form that asks for an existing password, among sign-up, change-password and settings forms. */
export function findPasswordForm(scan: Scan, signedIn: boolean): Form | undefined {
  const boxes = findBoxes(scan.fields, scan) ?? [];
  const bestOf = (fields: HTMLInputElement[]): Form | undefined => {
    const passwords = fields
      .slice(0, FIRST_FIELDS)
      .filter((field) => !boxes.includes(field) && rules.mayTakePassword(fieldOf(field)) && !isClaimed(field, scan));
    const forms = passwords.slice(0, rules.MOST_CANDIDATES).map((password): Form => {
      const username = findUsername(password, scan);
      const { step, ...form } = formAround(password, username, scan);
      const rating = rules.ratePasswordStep(step, username && fieldOf(username), {
        signedIn,
        isAboutSignIn: isSignInPage,
      });
      return { ...form, kind: 'password', ...rating };
    });
    return rules.best(forms, (form) => form.score, 0);
  };
  return bestOf(scan.fields.filter(isMasked)) ?? bestOf(scan.fields.filter((field) => !isMasked(field)));
}

/** The first step of a sign-in that asks for the password afterwards. */
export function findUsernameForm(scan: Scan): Form | undefined {
  const fields = scan.fields
    .slice(0, FIRST_FIELDS)
    .filter((field) => isWritable(field) && rules.rateUsername(fieldOf(field)) >= 0 && !isClaimed(field, scan));
  if (fields.length === 0) return undefined;
  const hasNothingElse = scan.fields.filter((field) => !isClaimed(field, scan)).length === 1 && isSparse(scan);
  const page = { isAboutSignIn: isSignInPage(), hasHiddenPassword: scan.hasHiddenPassword, hasNothingElse };
  const forms = fields.slice(0, rules.MOST_CANDIDATES).map((username): Form => {
    const { step, ...form } = formAround(username, username, scan);
    const inFooter = lineage(username).some((above) => above.matches('footer,[role=contentinfo]'));
    const hasTextArea = !!form.box.querySelector('textarea:not([name*=captcha])');
    return { ...form, kind: 'username', code: [], ...rules.rateUsernameStep(step, { ...page, inFooter, hasTextArea }) };
  });
  return rules.best(forms, (form) => form.score, 0);
}

/** Whether the page asks for the person's company and nothing else, as the first step of a sign-in. */
export function asksForTenant(scan: Scan): boolean {
  const [anchor, ...others] = scan.fields;
  if (!anchor || others.length > 0 || !rules.isTenant(fieldOf(anchor))) return false;
  const { step } = formAround(anchor, undefined, scan);
  return rules.isTenantStep(step, { isAboutSignIn: isSignInPage(), hasNothingElse: isSparse(scan) });
}

/** A form as the rules for both engines take it. */
export function stepOf(parts: Pick<AnyForm, 'anchor' | 'username' | 'submit' | 'box'>, scan: Scan): rules.Step {
  const { anchor, submit, box } = parts;
  const form = formOf(anchor);
  const path = URL.parse(form?.getAttribute('action') || 'about:', document.baseURI)?.pathname ?? '';
  const named = [anchor, box, form, submit].map((part) => (part ? namesOf(part) : ''));
  return {
    field: anchor instanceof HTMLInputElement ? fieldOf(anchor) : NO_FIELD,
    others: othersIn(parts, scan).map(fieldOf),
    button: submit ? labelOf(submit) : '',
    // Set apart, so that no phrase is read across two of them.
    names: [...named, classesOf(form ?? box), identifierWords(path)].join('\n'),
    heading: headingAbove(anchor, scan),
  };
}

function formAround(
  anchor: HTMLInputElement,
  username: HTMLInputElement | undefined,
  scan: Scan,
): Omit<Form, 'kind' | 'score' | 'doubtful'> & { step: rules.Step } {
  const submit = findSubmit(anchor, scan);
  const parts = { anchor, username, submit, box: boxAround(anchor, username, submit) };
  const code = othersIn(parts, scan).filter((field) => rules.isCodeField(fieldOf(field)));
  return { ...parts, step: stepOf(parts, scan), code: code.slice(0, 1) };
}

function othersIn(
  { anchor, username, box }: Pick<AnyForm, 'anchor' | 'username' | 'box'>,
  scan: Scan,
): HTMLInputElement[] {
  const others = fieldsIn(box, scan).filter((field) => field !== anchor && field !== username);
  return others.slice(0, FIRST_FIELDS).filter((field) => !fieldOf(field).trap && !isClaimed(field, scan));
}

function headingAbove(field: Element, { elements }: Scan): string {
  const isHeading = (element: Element): boolean => /^(?:h[1-4]|legend)$/.test(element.localName) && isVisible(element);
  return plain(elements.slice(0, elements.indexOf(field)).findLast(isHeading)?.textContent.slice(0, 100) ?? '');
}

function findUsername(password: HTMLInputElement, scan: Scan): HTMLInputElement | undefined {
  const form = formOf(password);
  const at = scan.fields.indexOf(password);
  const open = scan.fields.slice(Math.max(at - FIRST_FIELDS, 0), at).filter((field) => !isClaimed(field, scan));
  const earlier = open.slice(-FIELDS_BEFORE_PASSWORD).reverse();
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
  if (!username) return usernameAfter(password, scan);
  const before = earlier[earlier.indexOf(username) + 1];
  const isAsLikely = before && rules.rateUsername(fieldOf(before)) >= rules.rateUsername(fieldOf(username));
  // Of two alternatives the first is the usual one.
  return isAsLikely && areAlternatives(before, username) ? before : username;
}

/** A page that is laid out by its style sheet may have the two the other way round. */
function usernameAfter(password: HTMLInputElement, scan: Scan): HTMLInputElement | undefined {
  const next = scan.fields[scan.fields.indexOf(password) + 1];
  if (!next || !password.form || next.form !== password.form || isClaimed(next, scan)) return undefined;
  return rules.rateUsername(fieldOf(next)) >= 3 ? next : undefined;
}
