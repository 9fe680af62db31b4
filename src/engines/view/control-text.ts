import type { Redactor } from '../../core/redact/redactor.ts';
import { escapeInline, oneLine } from '../readable/escape.ts';
import { showsCredentials } from '../readable/run-redactor.ts';
import type { Control } from './outline.ts';

const OPTIONS_SHOWN = 25;
/** A longer value is only begun in its control. */
export const LONG_VALUE = 500;
const START_SHOWN = 60;

function valueText(masked: string): string {
  if (masked.length <= LONG_VALUE) return JSON.stringify(masked);
  return `${JSON.stringify(`${masked.slice(0, START_SHOWN)}…`)} ${masked.length} characters, in full below`;
}

/** The first few of a list of masked texts, and how many are left out. */
export function firstFew(texts: string[], shown: number, separator = ', '): string {
  const more = texts.length > shown ? `${separator}and ${texts.length - shown} more` : '';
  return texts.slice(0, shown).join(separator) + more;
}

/** Masked text, cut short and quoted for a message. */
export function excerpt(text: string, length = 80): string {
  const line = oneLine(text);
  return JSON.stringify(line.length > length ? `${line.slice(0, length)}…` : line);
}

/**
 * A control as an agent reads it. A link needs no role, as it looks like one.
 *
 * @example '[Orders](e3)', '[Status](e7 select "Paid" required: New, Paid, Shipped)'
 */
export function controlText(control: Control, markdown: string, ref: string, redactor: Redactor): string {
  const { role, field = '', states, options } = control;
  const value = control.value ?? (showsCredentials(redactor) ? control.credential : undefined);
  let details = role === 'link' ? '' : ` ${role}`;
  if (value) details += ` ${valueText(redactor.field(field, value))}`;
  if (states) details += ` ${states}`;
  if (options) {
    const labels = options.map((label, place) =>
      place < OPTIONS_SHOWN ? escapeInline(oneLine(redactor.text(label))) : '',
    );
    details += `: ${firstFew(labels, OPTIONS_SHOWN, labels.some((label) => label.includes(',')) ? '; ' : ', ')}`;
  }
  return `[${markdown}](${ref}${details})`;
}
