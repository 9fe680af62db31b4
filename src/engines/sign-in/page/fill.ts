import { deepElementAt, deepElements } from '../../view/page/deep.ts';
import { empty, typeInto } from '../../view/page/paste.ts';
import { PASSWORD, plain, REMEMBER, USERNAME } from '../../walls/words.ts';
import type { Expected, Press } from '../view.ts';
import { formOf, lineage, wordsOf } from './describe.ts';
import { type Form, fieldsIn } from './form.ts';
import { isPassword, scanPage } from './scan.ts';
import { actionOf, controlAt, currentForm, documentId } from './survey.ts';

const ENABLE = { tries: 40, everyMs: 25 };
const filled = new Set<HTMLInputElement>();

/** Types the username, if the form has a field for it, and ticks "remember me". Gives the step that is shown then. */
export async function fillUsername(expected: Expected, username: string): Promise<Form['kind'] | undefined> {
  const form = formAs(expected);
  if (!form) return undefined;
  tickRemember(form);
  if (username && form.username && form.username.value !== username) typeInto(form.username, username);
  form.username?.blur();
  // Some password fields are plain text until they get the focus. One that stays so makes the form useless.
  const disguised = form.kind === 'username' && fieldsIn(form.box, scanPage()).find(isNamedPassword);
  if (disguised) disguised.focus();
  await nextTask();
  const kind = currentForm()?.kind;
  return disguised && kind !== 'password' ? undefined : kind;
}

/** Types the password, unless the form is no longer the one that was checked. */
export async function fillPassword(expected: Expected, password: string): Promise<boolean> {
  const form = formAs(expected);
  if (form?.kind !== 'password') return false;
  const field = form.anchor;
  filled.add(field);
  // The browser may keep the page as it is, for "back".
  addEventListener('pagehide', clearTyped);
  const typed = typeInto(field, password, () => isPassword(field) && actionOf(form) === expected.action);
  await nextTask();
  return typed;
}

/** Types a one-time code into its field, or a digit into each of its boxes. */
export async function fillCode(expected: Expected, code: string): Promise<boolean> {
  const form = formAs(expected);
  if (!form) return false;
  tickRemember(form);
  const parts = form.code.length > 1 ? [...code] : [code];
  for (const [index, part] of parts.entries()) {
    const field = form.code[index]?.isConnected ? form.code[index] : currentForm()?.code[index];
    if (!field) return false;
    filled.add(field);
    if (!typeInto(field, part)) return false;
    await nextTask();
  }
  return true;
}

/** Aims at the form's button once the page has enabled it. Undefined if the form has changed. */
export async function aimAtSubmit(expected: Expected): Promise<Press | undefined> {
  let form = formAs(expected);
  for (let tries = 0; form?.submit?.matches(':disabled,[aria-disabled=true]') && tries < ENABLE.tries; tries++) {
    form.anchor.blur();
    await nextTask(ENABLE.everyMs);
    form = formAs(expected);
  }
  if (!form?.submit || form.submit.matches(':disabled')) return aimAtField(expected);
  // Leaving a field can show a hint that moves the button, so that comes before aiming.
  form.anchor.blur();
  return aimAt(form.submit);
}

/** Puts the focus in the form's last field, for Enter. */
export function aimAtField(expected: Expected): Press | undefined {
  const field = formAs(expected)?.anchor;
  field?.focus();
  return field && 'enter';
}

export function aimAtControl(ofDocument: number, id: number): Press | undefined {
  const control = ofDocument === documentId ? controlAt(id) : undefined;
  return control?.isConnected ? aimAt(control) : undefined;
}

/** Takes what was typed out of the page, with any copy that the page has put in another field. */
export function clearTyped(): void {
  if (filled.size === 0) return;
  const secrets = new Set([...filled].map((field) => field.value));
  for (const field of allInputs()) if (secrets.has(field.value)) empty(field);
  filled.clear();
}

/** Also empties the password fields that a site has filled again itself. */
export function clearPasswords(): void {
  clearTyped();
  allInputs().filter(isPassword).forEach(empty);
}

function allInputs(): HTMLInputElement[] {
  return deepElements().filter((element) => element instanceof HTMLInputElement);
}

function formAs(expected: Expected): Form | undefined {
  if (documentId !== expected.documentId || origin !== expected.origin) return undefined;
  const form = currentForm();
  return form?.kind === expected.kind && actionOf(form) === expected.action ? form : undefined;
}

function isNamedPassword(field: HTMLInputElement): boolean {
  return !isPassword(field) && PASSWORD.test(wordsOf(field)) && !USERNAME.test(wordsOf(field));
}

function tickRemember({ anchor, box }: Form): void {
  const area = formOf(anchor) ?? lineage(box)[1] ?? box;
  for (const checkbox of deepElements(area)) {
    if (!(checkbox instanceof HTMLInputElement) || checkbox.type !== 'checkbox' || checkbox.checked) continue;
    const words = `${wordsOf(checkbox)} ${plain(checkbox.nextSibling?.textContent?.slice(0, 80) ?? '')}`;
    if (REMEMBER.test(words) && !/(?:not|n't) (?:remember|keep|stay)/.test(words)) checkbox.click();
  }
}

/** Lets the page's framework redraw. */
function nextTask(delayMs = 0): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, delayMs));
}

/** Gives the point for a real click. Where the mouse cannot reach the element, it is clicked from here. */
function aimAt(element: Element): Press {
  if (window === top) {
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const box = element.getBoundingClientRect();
    const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const hit = deepElementAt(point.x, point.y);
    if (hit && lineage(hit).includes(element) && !isMoving(element)) return point;
  }
  const how = { bubbles: true, composed: true, cancelable: true, view: window };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    element.dispatchEvent(type.startsWith('mouse') ? new MouseEvent(type, how) : new PointerEvent(type, how));
  }
  return 'done';
}

function isMoving(element: Element): boolean {
  return lineage(element)
    .slice(1)
    .some((above) => above.getAnimations().length > 0);
}
