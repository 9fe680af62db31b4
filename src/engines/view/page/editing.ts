import type { Obstacle, Traits } from '../traits.ts';
import { isDisabled } from './controls.ts';
import { optionsOf } from './fields.ts';
import { typeInto } from './paste.ts';
import { aimAt } from './pointer.ts';
import { typedInto } from './secret-fields.ts';

/** Inputs that take keys in a form that depends on the locale, with an example of the value that they hold. */
const PICKERS: Record<string, string> = {
  date: '2025-12-31',
  time: '13:45',
  'datetime-local': '2025-12-31T13:45',
  month: '2025-12',
  week: '2025-W52',
  color: '#336699',
  range: '50',
};

/** A field may lie under its own placeholder or icon. Only a layer over the page keeps a person from it. */
export function overlayOver(element: Element): Obstacle | undefined {
  const point = aimAt(element, false);
  return 'problem' in point && point.problem === 'covered' && point.isOverlay ? point : undefined;
}

export type PasswordResult = 'typed' | 'no_password_field' | 'too_short' | 'changed';

export function announce(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

export function isPicker(field: Element): field is HTMLInputElement {
  return field instanceof HTMLInputElement && Object.hasOwn(PICKERS, field.type);
}

/** Sets a picker's value. Gives it as the picker writes it, to compare with what it holds once the page has answered. */
export function pick(input: Element, text: string): string | Obstacle {
  if (!isPicker(input)) return { problem: 'unsuitable' };
  if (isDisabled(input)) return { problem: 'disabled' };
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = text;
  const isExact =
    input.type === 'color'
      ? trial.value === text.toLowerCase()
      : input.type !== 'range' || Number(trial.value) === Number(text);
  if (!isExact || (trial.value === '' && text !== '')) {
    return { problem: 'format', example: input.type === 'range' ? trial.value : (PICKERS[input.type] ?? '') };
  }
  input.focus();
  if (input.readOnly) return { problem: 'readonly' };
  input.value = text;
  announce(input);
  return trial.value;
}

function isPasswordField(field: Element): field is HTMLInputElement {
  return field instanceof HTMLInputElement && field.type === 'password';
}

/** Types a password that the agent may not see, if this is still a password field of the origin that was checked. */
export function enterPassword(field: Element, checkedOrigin: string, password: string): PasswordResult | Obstacle {
  if (origin !== checkedOrigin) return 'changed';
  if (isDisabled(field)) return { problem: 'disabled' };
  if (!field.checkVisibility()) return { problem: 'hidden' };
  // Some are plain text until they get the focus.
  (field as HTMLElement).focus();
  if (!isPasswordField(field)) return 'no_password_field';
  // A password that was cut short would no longer be recognised in an echo.
  if (field.maxLength >= 0 && field.maxLength < password.length) return 'too_short';
  // The value is not the agent's own now, so no key of the agent's may edit it.
  typedInto.delete(field);
  return typeInto(field, password, () => isPasswordField(field)) ? 'typed' : 'changed';
}

/** The labels and values of a list's options; undefined if the element is no native list. */
export function listOptions(element: Element): Traits['options'] {
  return element instanceof HTMLSelectElement
    ? optionsOf(element).map(({ label, value, parentElement }) => ({
        label,
        value,
        group: parentElement?.getAttribute('label') ?? '',
      }))
    : undefined;
}

/** Selects options, by their places in `listOptions`. */
export function chooseOptions(element: Element, places: number[]): Obstacle | undefined {
  if (!(element instanceof HTMLSelectElement) || (places.length > 1 && !element.multiple))
    return { problem: 'unsuitable' };
  if (isDisabled(element)) return { problem: 'disabled' };
  const options = optionsOf(element);
  element.focus();
  element.selectedIndex = -1;
  for (const place of places) (options[place] as HTMLOptionElement).selected = true;
  announce(element);
  return undefined;
}
