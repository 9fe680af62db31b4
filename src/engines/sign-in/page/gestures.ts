// What is done to a control from inside the page, where the mouse and the keyboard cannot do it.
import { isChecked } from './extras.ts';
import { nextTask } from './wake.ts';

export function clickFromHere(element: Element): void {
  const how = { bubbles: true, composed: true, cancelable: true, view: window };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    element.dispatchEvent(type.startsWith('mouse') ? new MouseEvent(type, how) : new PointerEvent(type, how));
  }
}

/** Chooses a radio, or an option of a list. */
export async function pick(option: HTMLElement): Promise<void> {
  if (option instanceof HTMLOptionElement) {
    if (!option.selected) setValue(option.closest('select') as HTMLSelectElement, option.value);
  } else if (!isChecked(option)) clickFromHere(option);
  await nextTask();
}

export function setValue(control: HTMLInputElement | HTMLSelectElement, value: string): void {
  control.value = value;
  for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}
