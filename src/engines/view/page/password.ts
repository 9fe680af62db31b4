import type { Obstacle } from '../outline.ts';
import { isDisabled } from './controls.ts';
import { empty, typeInto } from './paste.ts';
import { typedInto } from './secret-fields.ts';

export type PasswordEntry = 'typed' | 'no_password_field' | 'too_short' | 'changed';

function isPasswordField(field: Element): field is HTMLInputElement {
  return field instanceof HTMLInputElement && field.type === 'password';
}

/** Types a password that the agent may not see, if this is still a password field of the origin that was checked. */
export function enterPassword(field: Element, checkedOrigin: string, password: string): PasswordEntry | Obstacle {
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

export function emptyPassword(field: Element): void {
  if (field instanceof HTMLInputElement) empty(field);
}
