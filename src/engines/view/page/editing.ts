import type { Obstacle, Traits } from '../traits.ts';
import { isDisabled } from './controls.ts';
import { deepActiveElement } from './deep.ts';
import { editorText, isEditor, optionsOf } from './fields.ts';
import { Labels } from './names.ts';
import { typeInto } from './paste.ts';
import { isCodeBox, isSecretField, typedInto } from './secret-fields.ts';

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
const TYPED = new Set(['text', 'search', 'email', 'url', 'tel', 'password', 'number']);

/** How the text gets in: it is set already, replaces the selection (of a `secret` field or another), replaces all of an editor, or goes key by key. */
export type TypingMethod = 'set' | 'replace' | 'secret' | 'selectAll' | 'keys';

export type PasswordResult = 'typed' | 'no_password_field' | 'too_short' | 'changed';

export function announce(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

function pick(input: HTMLInputElement, text: string, example: string): TypingMethod | Obstacle {
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = text;
  const isExact =
    input.type === 'color'
      ? trial.value === text.toLowerCase()
      : input.type !== 'range' || Number(trial.value) === Number(text);
  if (!isExact || (trial.value === '' && text !== '')) {
    return { problem: 'format', example: input.type === 'range' ? trial.value : example };
  }
  input.focus();
  input.value = text;
  announce(input);
  return 'set';
}

/** Focuses a field and gets it ready for the text that will replace its value. */
export function beginTyping(field: Element, text: string): TypingMethod | Obstacle {
  const isInput = field instanceof HTMLInputElement;
  const example = isInput ? PICKERS[field.type] : undefined;
  if (!(isInput ? example || TYPED.has(field.type) : field instanceof HTMLTextAreaElement || isEditor(field)))
    return { problem: 'unsuitable' };
  if (isDisabled(field)) return { problem: 'disabled' };
  (field as HTMLElement).focus();
  // Some fields are read-only until they are focused, to keep autofill out.
  if (field.hasAttribute('readonly')) return { problem: 'readonly' };
  if (deepActiveElement() !== field) return { problem: 'hidden' };
  typedInto.add(field);
  if (!isInput) return 'selectAll';
  if (example) return pick(field, text.trim(), example);
  if (field.type === 'number' && Number.isNaN(Number(text))) return { problem: 'format', example: '12.5' };
  field.select();
  if (isCodeBox(field)) return 'keys';
  return isSecretField(field, new Labels()) ? 'secret' : 'replace';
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
    ? optionsOf(element).map(({ label, value }) => ({ label, value }))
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

export interface FocusedField {
  name: string;
  /** Undefined for a password or code that the agent did not type itself. */
  value?: string;
  takesLines: boolean;
}

/** What a key would edit in this document. */
export function focusedField(): FocusedField | undefined {
  const field = deepActiveElement();
  if (!field) return undefined;
  if (isEditor(field)) return { name: '', value: editorText(field), takesLines: true };
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return undefined;
  const standIn = typedInto.has(field) || field.value === '' ? '' : undefined;
  const value = isSecretField(field, new Labels()) ? standIn : field.value;
  return { name: field.name, value, takesLines: field.localName === 'textarea' };
}
