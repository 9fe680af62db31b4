import { deepElements } from '../../view/page/deep.ts';
import { empty, typeInto } from '../../view/page/paste.ts';
import { plain, REMEMBER } from '../../walls/words.ts';
import type { Expected, FormView } from '../view.ts';
import { formOf, lineage, wordsOf } from './describe.ts';
import { isClaimed } from './extras.ts';
import type { AnyForm } from './form.ts';
import { hides, isMasked, loadFont } from './masking.ts';
import { scanPage } from './scan.ts';
import { actionOf, currentForm, formAs, viewOf } from './survey.ts';
import { noteTyped } from './typed.ts';
import { nextTask, wakeAgain } from './wake.ts';

/** Typed to see whether a field hides it. Even a field for digits takes it. */
const DECOY = '00';
/** Fields that were seen to hide what is typed, and that do not while they are empty. */
const maskedInUse = new WeakSet<HTMLInputElement>();

/** A field that is ready for its text. `stillRight` is asked after the last of the page's handlers before text goes in. */
export interface Place {
  field: HTMLInputElement;
  stillRight(): boolean;
}

/** Types the username, if the form has a field for it, and ticks "remember me". Gives the form that is shown then. */
export async function fillUsername(expected: Expected, username: string): Promise<FormView | undefined> {
  const form = formAs(expected);
  if (!form) return undefined;
  tickRemember(form, expected);
  if (username && form.username && form.username.value !== username) {
    await wakeAgain(form.username);
    typeInto(form.username, username);
  }
  form.username?.blur();
  await nextTask();
  const scan = scanPage(expected.labels);
  const shown = currentForm(scan);
  return shown && viewOf(shown, scan);
}

/** Finds out whether a password field that shows its text hides it once it is used. None of the password is typed. */
export async function hidesInUse(expected: Expected): Promise<boolean> {
  const field = formAs(expected)?.anchor;
  if (!(field instanceof HTMLInputElement)) return false;
  await wakeAgain(field);
  field.focus();
  await Promise.all([nextTask(), loadFont(field)]);
  if (!hides(field) && field.checkVisibility()) await typeDecoy(field);
  if (hides(field)) maskedInUse.add(field);
  empty(field);
  // The page may have put a real password field in its place.
  const now = formAs(expected)?.anchor;
  return now instanceof HTMLInputElement && (maskedInUse.has(now) || isMasked(now));
}

/** Types the password at once, unless the form is no longer the one that was checked. */
export async function fillPassword(expected: Expected, password: string): Promise<boolean | 'wants keys'> {
  const place = await placeFor(expected, 'password', password);
  if (!place) return false;
  const { field, stillRight } = place;
  const typed = typeInto(field, password, stillRight);
  // A field that has turned to plain text is emptied before it is drawn.
  if (!stillRight()) empty(field);
  await nextTask();
  if (!typed || !field.isConnected) return typed;
  return field.value === '' ? stillRight() && 'wants keys' : stillRight();
}

export async function placeFor(
  expected: Expected,
  what: 'username' | 'password',
  text: string,
): Promise<Place | undefined> {
  const form = formAs(expected);
  const field = what === 'username' ? form?.username : form?.kind === 'password' && form.anchor;
  if (!form || !(field instanceof HTMLInputElement)) return undefined;
  await wakeAgain(field);
  const goesThere = (): boolean => actionOf(form) === expected.action;
  if (what === 'username') return { field, stillRight: goesThere };
  noteTyped(field, text);
  if (maskedInUse.has(field)) {
    field.focus();
    await Promise.all([nextTask(), loadFont(field)]);
    // The password takes the decoy's place in one edit, so the field is never plain in between.
    if (!hides(field)) await typeDecoy(field);
  }
  return { field, stillRight: () => hides(field, text) && goesThere() };
}

/** Types a one-time code into its field, or a digit into each of its boxes. */
export async function fillCode(expected: Expected, code: string): Promise<boolean> {
  const form = formAs(expected);
  if (!form) return false;
  tickRemember(form, expected);
  const parts = form.code.length > 1 ? [...code] : [code];
  for (const [index, part] of parts.entries()) {
    const field = form.code[index]?.isConnected
      ? form.code[index]
      : currentForm(scanPage(expected.labels))?.code[index];
    if (!field) return false;
    noteTyped(field, code);
    if (!typeInto(field, part)) return false;
    await nextTask();
  }
  return true;
}

async function typeDecoy(field: HTMLInputElement): Promise<void> {
  field.dispatchEvent(new KeyboardEvent('keypress', { key: 'Unidentified', bubbles: true, composed: true }));
  typeInto(field, DECOY);
  await nextTask();
  await loadFont(field);
}

function tickRemember({ anchor, box }: AnyForm, { labels }: Expected): void {
  const area = formOf(anchor) ?? lineage(box)[1] ?? box;
  for (const checkbox of deepElements(area)) {
    if (!(checkbox instanceof HTMLInputElement) || checkbox.type !== 'checkbox' || checkbox.checked) continue;
    if (isClaimed(checkbox, { labels })) continue;
    const words = `${wordsOf(checkbox)} ${plain(checkbox.nextSibling?.textContent?.slice(0, 80) ?? '')}`;
    if (REMEMBER.test(words) && !/(?:not|n't) (?:remember|keep|stay)/.test(words)) checkbox.click();
  }
}
