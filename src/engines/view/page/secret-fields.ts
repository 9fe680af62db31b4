import { kindOfName } from '../../../core/redact/token-shape.ts';
import { fieldName, type Labels } from './names.ts';

const TEXT_TYPES = new Set(['text', 'tel', 'number']);
const SECRET_AUTOCOMPLETE = /password|one-time-code/i;
const FEWEST_CODE_BOXES = 4;

/** "Show password" changes a field's type, or puts a text field with the same value in its place. */
const everSecret = new WeakSet<Element>();
const passwordFields = new Set<HTMLInputElement>();

new MutationObserver((changes) => {
  for (const { target, oldValue } of changes)
    if (oldValue?.toLowerCase() === 'password') everSecret.add(target as Element);
}).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });

/** The row of boxes, each for one character, that a field is one of. */
function codeBoxesWith(field: HTMLInputElement): HTMLInputElement[] | undefined {
  if (field.maxLength !== 1) return undefined;
  const group = field.closest('form, fieldset') ?? (field.getRootNode() as ParentNode);
  const boxes = [...group.querySelectorAll<HTMLInputElement>('input[maxlength="1"]')];
  return boxes.length >= FEWEST_CODE_BOXES ? boxes : undefined;
}

export function isCodeBox(field: HTMLInputElement): boolean {
  return codeBoxesWith(field) !== undefined;
}

/** What such a row holds from this box on, as far as a text of this length reaches. */
export function codeIn(field: HTMLInputElement, length: number): string | undefined {
  const boxes = codeBoxesWith(field);
  return boxes
    ?.slice(boxes.indexOf(field))
    .slice(0, Math.max(length, 1))
    .map(({ value }) => value)
    .join('');
}

function looksSecret(field: HTMLInputElement, labels: Labels): boolean {
  if (field.type === 'password') return true;
  if (!TEXT_TYPES.has(field.type)) return false;
  if (SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '') || isCodeBox(field)) return true;
  if ([field.name, field.id, fieldName(field, labels.of(field))].some((name) => kindOfName(name) === 'password'))
    return true;
  return field.value !== '' && getComputedStyle(field).getPropertyValue('-webkit-text-security') !== 'none';
}

/** Only a field that has taken a password field's place counts: comparing with any other would test guesses. */
function standsInForPassword(field: HTMLInputElement): boolean {
  const { value } = field;
  if (value === '' || field.type !== 'text') return false;
  const twins = [
    ...passwordFields,
    ...(field.parentElement?.querySelectorAll<HTMLInputElement>(':scope > [type=password]') ?? []),
  ];
  return twins.some((twin) => twin.value === value && !twin.checkVisibility() && !typedInto.has(field));
}

/** Fields whose value is the agent's own. */
export const typedInto = new WeakSet<Element>();

/** Whether a field is, or once was, for a password or a one-time code. Its value leaves the page only as a `credential`. */
export function isSecretField(field: Element, labels: Labels): boolean {
  if (!(field instanceof HTMLInputElement)) return false;
  if (field.type === 'password') passwordFields.add(field);
  if (!everSecret.has(field) && (looksSecret(field, labels) || standsInForPassword(field))) everSecret.add(field);
  return everSecret.has(field);
}
