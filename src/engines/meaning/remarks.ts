import type { Markup } from './markup.ts';

const ARIA_STATES = Object.entries({
  'aria-checked': { true: 'checked', mixed: 'mixed' },
  'aria-pressed': { true: 'pressed' },
  'aria-selected': { true: 'selected' },
  'aria-disabled': { true: 'disabled' },
} as Record<string, Record<string, string>>);

/** Menus, tabs, filters and pagers show their state by class far more often than by ARIA. */
const STATE_CLASS = /(?:^|\s)(?:is-|[\w-]+--)?(active|current|selected|checked|disabled)(?=\s|$)/;
const BAR_CLASS = /(?:progress|meter)[\w-]*(?:bar|fill|value)|(?:^|\s)bar(?:\s|$)/i;
const CHOICES = new Set(['a', 'li', 'button']);
const CAN_BE_DISABLED = new Set(['button', 'input', 'select', 'textarea', 'fieldset']);
const TOOLTIPS = ['title', 'data-tooltip-content', 'data-tooltip', 'data-bs-original-title', 'data-original-title'];

const TELLING_ATTRIBUTES = new Set([
  ...ARIA_STATES.map(([name]) => name),
  ...TOOLTIPS,
  'aria-current',
  'disabled',
  'datetime',
  'role',
  'style',
]);

/** With more text than this an element is a section, and neither one choice nor a shortened value. */
export const LONGEST_REMARKED = 200;
const LONGEST_DATE = 60;
const YEAR = /(?<!\d)(?:19|20)\d\d(?!\d)/;
const ELLIPSIS = /…|\.{3}/;
const ROUNDED = /^\D{0,3}\d[\d.,]*\s?(?:[kmb]|\+)$/i;

/** Whether an element is chosen, current or disabled. A class is given in the page's own word. */
export function statesOf(markup: Markup): string[] {
  const states: string[] = [];
  for (const [attribute, words] of ARIA_STATES) {
    const word = words[markup.get(attribute) ?? ''];
    if (typeof word === 'string') states.push(word);
  }
  if (!/^(?:false)?$/.test(markup.get('aria-current') ?? '')) states.push('current');
  if (CAN_BE_DISABLED.has(markup.name) && markup.get('disabled') !== undefined) states.push('disabled');
  const byClass = states.length === 0 && CHOICES.has(markup.name) ? STATE_CLASS.exec(markup.className)?.[1] : undefined;
  return byClass ? [byClass] : [...new Set(states)];
}

function standsFor(shown: string, whole: string): boolean {
  const [start = '', end] = shown.split(ELLIPSIS).map((part) => part.trim());
  if (end !== undefined) return start + end !== '' && whole.startsWith(start) && whole.endsWith(end);
  if (whole.length > LONGEST_DATE) return false;
  if (ROUNDED.test(shown)) return /^\D{0,3}\d[\d., ]+\D{0,20}$/.test(whole);
  const isDate =
    YEAR.test(whole) && /\d[-/.:]\d|\d, |^\d\d? /.test(whole) && (whole.match(/\p{L}+/gu)?.length ?? 0) < 6;
  return isDate && !YEAR.test(shown);
}

/** The value that "next week", "INV-2027…" or "1.2k" stands for. It is not masked. */
export function wholeValueOf(markup: Markup, textOf: () => string): string | undefined {
  const moment = markup.name === 'ins' || markup.name === 'del' ? undefined : markup.get('datetime');
  const tooltip = moment ?? TOOLTIPS.map((attribute) => markup.get(attribute)).find(Boolean);
  const whole = tooltip?.replace(/\s+/g, ' ').trim();
  if (!whole) return undefined;
  const shown = textOf().replace(/\s+/g, ' ').trim();
  if (shown.length > LONGEST_REMARKED || shown.includes(whole)) return undefined;
  return (moment ? !YEAR.test(shown) : shown !== '' && standsFor(shown, whole)) ? whole : undefined;
}

/** How full a progress bar or a meter is, as `3/10` or `40%`. It is not masked. */
export function gaugeOf(markup: Markup): string | undefined {
  const isNative = markup.name === 'progress' || markup.name === 'meter';
  const role = markup.get('role');
  const width = (): string | undefined => /(?:^|[;\s])width\s*:\s*([\d.]+%)/.exec(markup.get('style') ?? '')?.[1];
  if (!isNative && role !== 'progressbar' && role !== 'meter')
    return markup.className !== '' && BAR_CLASS.test(markup.className.slice(0, 200)) ? width() : undefined;
  const value = markup.get(isNative ? 'value' : 'aria-valuenow');
  const most = markup.get(isNative ? 'max' : 'aria-valuemax') ?? (isNative ? '1' : '100');
  const inWords = markup.get('aria-valuetext');
  if (inWords || !value) return inWords ?? width() ?? 'in progress';
  return most === '100' ? `${value}%` : `${value}/${most}`;
}

/** Whether an attribute can give an element a state, a whole value or a gauge. Most elements have none, and no such class. */
export function mayRemark(attribute: string): boolean {
  return TELLING_ATTRIBUTES.has(attribute);
}

export function mayRemarkOnTag({ name, className }: Markup): boolean {
  return name === 'progress' || name === 'meter' || (className !== '' && CHOICES.has(name));
}

/** What a widget is set to, for a reader who gets no list of controls: `unchecked`, `30`. */
export function settingOf(markup: Markup): string | undefined {
  const role = markup.get('role') ?? '';
  if (/^(?:slider|spinbutton)$/.test(role) && markup.name !== 'input')
    return markup.get('aria-valuetext') ?? markup.get('aria-valuenow');
  return /switch|checkbox|radio/.test(role) && markup.get('aria-checked') === 'false' ? 'unchecked' : undefined;
}
