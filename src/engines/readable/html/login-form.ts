import { PASSWORD_CARE_WORDS, SIGN_IN_ADDRESS, SIGN_IN_WORDS, SIGN_UP_WORDS } from '../../walls/words.ts';
import { closest, type Element, findAll, lineOf } from './element.ts';
import { isButton } from './fields.ts';
import { isShown, listed } from './metadata.ts';
import type { Page } from './tree.ts';

const TEXT_TYPES = new Set(['', 'text', 'email', 'tel', 'number', 'url']);
const USERNAME = /user|login|e-?mail|identifier|account/i;
const NEW_PASSWORD = /new|confirm|repeat|retype|again|old/i;
/** A company or a one-time code may come with the username. A form that asks for more is about something else. */
const MOST_TEXT_FIELDS = 3;

/** Whether a visible form asks for an existing password, or is plainly the username step of a sign-in. */
export function hasLoginForm(page: Page, title: string): boolean {
  const forms = new Map<Element, Element[]>();
  for (const input of listed(page, 'input').filter(isShown)) {
    if (!isPassword(input) && !isTextField(input)) continue;
    const form = closest(input, 'form') ?? page.root;
    const inputs = forms.get(form);
    if (inputs) inputs.push(input);
    else forms.set(form, [input]);
  }
  return [...forms].some(([form, inputs]) =>
    inputs.some(isPassword) ? asksForPassword(form, inputs) : asksForUsername(form, inputs, title),
  );
}

function isPassword(input: Element): boolean {
  return input.keyword('type') === 'password';
}

function isTextField(input: Element): boolean {
  return TEXT_TYPES.has(input.keyword('type'));
}

function nameOf(input: Element): string {
  return `${input.get('name') ?? ''} ${input.id}`;
}

/** The labels of a form's buttons. */
function buttonsOf(form: Element): string[] {
  const buttons = findAll(form, (inner) => inner.name === 'button' || (inner.name === 'input' && isButton(inner)));
  return buttons.map((button) => `${button.get('value') ?? ''} ${lineOf(button)}`);
}

function asksForPassword(form: Element, inputs: Element[]): boolean {
  const passwords = inputs.filter(isPassword);
  const buttons = buttonsOf(form);
  const signsIn = buttons.some((label) => SIGN_IN_WORDS.test(label));
  const existing = passwords.filter((input) => !NEW_PASSWORD.test(nameOf(input).replace(/holder/gi, '')));
  // Some sites put the sign-in and the sign-up into one form, or mark the sign-in as new to stop autofill.
  if (signsIn) return existing.length > 0;
  if (passwords.length > 1 || existing.length === 0 || inputs.length - 1 > MOST_TEXT_FIELDS) return false;
  const isForSomethingElse = (text: string): boolean => SIGN_UP_WORDS.test(text) || PASSWORD_CARE_WORDS.test(text);
  const action = form.get('action')?.split('?')[0] ?? '';
  if (buttons.length > 0 && buttons.every(isForSomethingElse)) return false;
  if (SIGN_IN_ADDRESS.test(action)) return true;
  return !isForSomethingElse(action) && !existing[0]?.keyword('autocomplete').includes('new-password');
}

function asksForUsername(form: Element, [input, ...others]: Element[], title: string): boolean {
  if (!input || others.length > 0 || /search|query/i.test(nameOf(input))) return false;
  const purpose = input.keyword('autocomplete');
  if (!USERNAME.test(`${nameOf(input)} ${purpose} ${input.keyword('type')}`)) return false;
  const buttons = buttonsOf(form);
  const action = form.get('action')?.split('?')[0] ?? '';
  if (PASSWORD_CARE_WORDS.test(`${action} ${buttons[0]}`)) return false;
  if (SIGN_IN_ADDRESS.test(action) || SIGN_IN_WORDS.test(form.id) || buttons.some((label) => SIGN_IN_WORDS.test(label)))
    return form.name === 'form' || SIGN_IN_WORDS.test(title);
  return SIGN_IN_WORDS.test(title) && !SIGN_UP_WORDS.test(buttons[0] ?? '');
}
