// Some fields are transparent or read-only until they have the focus. A honeypot stays so, which is how the two are told apart.
import { deepActiveElement } from '../../view/page/deep.ts';
import { isOffPage, isRendered, isVisible } from '../../view/page/visible.ts';
import { fieldOf, lineage } from './describe.ts';

const MOST_TRIED = 6;
/** For a page that unlocks its field by a timer. */
const UNLOCK = { tries: 6, everyMs: 25 };
const wakes = new WeakMap<HTMLInputElement, boolean>();

/** Lets the page's framework redraw. */
export function nextTask(delayMs = 0): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, delayMs));
}

/** Whether a person could come upon a field that takes no text as it is. */
export function isAsleep(field: HTMLInputElement): boolean {
  if (field.value || field.tabIndex < 0 || field.matches('[role=combobox],[aria-haspopup]')) return false;
  if (!isRendered(field) || (!field.readOnly && field.checkVisibility({ opacityProperty: true }))) return false;
  return !isOffPage(field.getBoundingClientRect()) && !fieldOf(field).trap;
}

/** Whether a sleeping field was seen to wake. Until one has been tried, a label that a person can see speaks for it. */
export function wakesUp(field: HTMLInputElement): boolean {
  return wakes.get(field) ?? (field.type === 'password' && [...(field.labels ?? [])].some(isVisible));
}

export function isWritable(field: HTMLInputElement): boolean {
  return !field.readOnly || wakes.get(field) === true;
}

/** Gives each field the focus once, to see whether it wakes. Says whether there was one left to try. */
export async function tryWaking(fields: HTMLInputElement[]): Promise<boolean> {
  const untried = fields.slice(0, MOST_TRIED).filter((field) => !wakes.has(field));
  for (const field of untried) {
    wakes.set(field, await wake(field));
    field.blur();
  }
  return untried.length > 0;
}

/** Makes a field that was seen to wake ready for text. */
export async function wakeAgain(field: HTMLInputElement): Promise<void> {
  if (wakes.get(field) || field.readOnly) await wake(field);
}

async function wake(field: HTMLInputElement): Promise<boolean> {
  field.focus();
  if (field.readOnly)
    for (const type of ['mousedown', 'mouseup', 'click']) field.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  await nextTask();
  for (let tries = 0; field.readOnly && tries < UNLOCK.tries; tries++) await nextTask(UNLOCK.everyMs);
  const fading = lineage(field).flatMap((element) => element.getAnimations());
  for (const animation of fading) if (animation instanceof CSSTransition) animation.finish();
  return !field.readOnly && isVisible(field) && deepActiveElement() === field;
}
