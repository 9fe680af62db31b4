import type { Redactor } from '../../../core/redact/redactor.ts';
import { escapeInline, oneLine } from '../escape.ts';
import { closest, type Element, findAll, lineOf, textOf } from './element.ts';

export const UNCHECKED = '[ ]';

const BUTTON_TYPES = new Set(['submit', 'button', 'reset', 'image']);
const SECRET_PURPOSE = /password|one-time-code/;
const SECRET_NAME = /(?:passw(?:or)?d|passphrase|passcode|(?:^|[^a-z])(?:pwd?|pass|t?otp))[\d\]]*$/i;

/** Whether an input is a button. */
export function isButton(input: Element): boolean {
  return BUTTON_TYPES.has(input.keyword('type'));
}

/** A form field as a person sees it: `[x]`, `[Paid]`, or `[Search: boots]` when nothing else names it. */
export function writeField(field: Element, redactor: Redactor): string {
  const show = (text: string): string => escapeInline(oneLine(redactor.text(text)));
  const type = field.keyword('type');
  if (type === 'checkbox' || type === 'radio') return field.has('checked') ? '[x]' : UNCHECKED;
  if (isButton(field)) return show(field.get('value') ?? field.get('alt') ?? '');
  const name = field.get('name') ?? field.id;
  const value = escapeInline(redactor.field(name, shownValue(field, name)).trim());
  const label = show(labelOf(field, value));
  return label === '' ? `[${value}]` : `[${label}:${value && ` ${value}`}]`;
}

/** What a field holds, unless it is for a secret. It is not masked. */
export function shownValue(field: Element, name: string): string {
  if (field.name === 'select') return chosenOptions(field).map(lineOf).join(', ');
  if (field.name === 'textarea') return textOf(field).replace(/^\n/, '');
  // "Show password" turns the type to text, so the purpose and the name count too.
  const purpose = field.keyword('type') + field.keyword('autocomplete');
  if (SECRET_PURPOSE.test(purpose) || SECRET_NAME.test(name)) return '';
  return field.get('value') ?? '';
}

function chosenOptions(select: Element): Element[] {
  const options = findAll(select, ({ name }) => name === 'option');
  const selected = options.filter((option) => option.has('selected'));
  if (select.has('multiple')) return selected;
  return selected.length > 0 ? selected.slice(-1) : options.slice(0, 1);
}

function labelOf(field: Element, value: string): string {
  const label = field.get('aria-label') ?? (value === '' || field.id === '' ? field.get('placeholder') : undefined);
  if (label) return label;
  const isLabelled = field.id !== '' || closest(field, 'label') || closest(field, 'td');
  return isLabelled ? '' : (field.get('name') ?? '');
}
