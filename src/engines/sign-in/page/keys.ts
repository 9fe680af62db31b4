// Real keys go to whatever has the focus when they arrive. While they are pressed, every frame lets them reach one field at most.
import { deepActiveElement } from '../../view/page/deep.ts';
import { empty } from '../../view/page/paste.ts';
import type { Expected } from '../view.ts';
import { formOf } from './describe.ts';
import { type Place, placeFor } from './fill.ts';
import { formAs } from './survey.ts';
import { clearTyped } from './typed.ts';

/** `textInput` is the last of them before the character goes in. */
const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'textInput', 'keyup'];

let held: AbortController | undefined;
let place: Place | undefined;

/** From now on no key reaches this frame, but for the field of `aimKeys`. */
export function holdKeys(): void {
  held?.abort();
  held = new AbortController();
  for (const type of KEY_EVENTS) addEventListener(type, judgeKey, { capture: true, signal: held.signal });
}

export function releaseKeys(): void {
  held?.abort();
  held = place = undefined;
}

/** Makes a field ready for this text to be pressed key by key. */
export async function aimKeys(expected: Expected, what: 'username' | 'password', text: string): Promise<boolean> {
  const aimed = await placeFor(expected, what, text);
  if (!aimed) return false;
  place = aimed;
  aimed.field.focus();
  aimed.field.select();
  const beforePaint = (): void => {
    if (place !== aimed) return;
    if (aimed.field.value && !aimed.stillRight()) stop();
    else requestAnimationFrame(beforePaint);
  };
  requestAnimationFrame(beforePaint);
  return keysArrive();
}

/** Whether every key so far went into the field, and the next one would. */
export function keysArrive(): boolean {
  if (place && (deepActiveElement() !== place.field || !document.hasFocus() || !place.stillRight())) stop();
  return place !== undefined;
}

/** The same after the last key, when a page may move the focus on. */
export function keysArrived(): boolean {
  if (place && !place.stillRight()) stop();
  place?.field.dispatchEvent(new Event('change', { bubbles: true }));
  return place !== undefined;
}

/** The element under which a listener for keys means that the page may collect them. */
export function keyListenerScope(expected: Expected, what: 'username' | 'password'): Node | undefined {
  const form = formAs(expected);
  const field = what === 'username' ? form?.username : form?.anchor;
  if (!form || !field) return undefined;
  const owner = formOf(field) ?? form.box;
  // What has no name is not sent as it is, and an empty hidden field may be waiting for it.
  const hasTwin = [...owner.querySelectorAll<HTMLInputElement>('input[type=hidden]')].some(({ value }) => !value);
  if (what === 'username') return hasTwin && !field.getAttribute('name') ? owner : undefined;
  return hasTwin || !field.getAttribute('name') ? document : owner;
}

function judgeKey(event: Event): void {
  if (!event.isTrusted || (event.type === 'keyup' ? place && deepActiveElement() === place.field : keysArrive()))
    return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function stop(): void {
  if (place) empty(place.field);
  place = undefined;
  clearTyped();
}
