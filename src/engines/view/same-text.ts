import type { Span } from '../../core/redact/span.ts';
import type { FieldKind } from './traits.ts';

const NOT_WORDY = /[^\p{L}\p{N}\p{M}]/gu;
/** What a mask puts between the groups of a number or a code. */
const SEPARATORS = /[\s()./_:,-]/g;
/** What a mask shows of its own. */
const COUNTRY_CODE = /^\+\d{1,3}[\s(-]+/;
const UNIT = /\s\p{L}{1,3}$/u;
const AMOUNT =
  /^([-−]?)\p{Sc}?\s?([-−]?)(\d{1,3}([\s,.'])\d{3}(?:\4\d{3})*|\d*)(?:(?!\4\d{4})[.,](\d+))?\s?[\p{Sc}%]?$/u;
/** The signs that a rich-text editor turns into formatting, and the numbers of a list. */
const MARKDOWN = /^\s*(?:\d+[.)]|[-+>#]+|\[[ x]?\])\s/gm;
const EMPHASIS = /(?<![\p{L}\p{N}])(\*{1,3}|_|~~?|`)(?=[^\s_])(.+?)\1(?![\p{L}\p{N}_])/gu;
const TYPOGRAPHY: [RegExp, string][] = [
  [/[‘’]/g, "'"],
  [/[“”]/g, '"'],
  [/[–—]|--+/g, '-'],
  [/…/g, '...'],
];

/**
 * The value of a text that is an amount, written without padding.
 *
 * @param point The sign that is a decimal point before three last digits. Any other groups thousands.
 */
function amountOf(text: string, point: string | undefined): string | undefined {
  const [, before, after, whole = '', , fraction = ''] = AMOUNT.exec(text.trim()) ?? [];
  if (whole + fraction === '') return undefined;
  const parts = whole.split(/\D/);
  const isDecimal = fraction === '' && parts.length === 2 && (parts[0] === '0' || whole.at(-4) === point);
  const [units = '', rest = ''] = isDecimal ? parts : [parts.join(''), fraction];
  return `${before || after ? '-' : ''}${units.replace(/^0+/, '')}.${rest.replace(/0+$/, '')}`;
}

/** Where one group of letters or digits ends and the next begins, counted in those alone. */
function breaksIn(text: string): number[] {
  let count = 0;
  return groupsOf(text)
    .slice(0, -1)
    .map((group) => (count += group.length));
}

function groupsOf(text: string): string[] {
  return text.split(NOT_WORDY).filter(Boolean);
}

/** Whether a single line says the same once a mask has grouped it, changed its case, or padded its numbers. */
function isSameLine(asked: string, held: string): boolean {
  // A mask that still shows blanks drops all of it when the field is left.
  if (asked !== '' && !asked.includes('_') && /_(?![\p{L}\p{N}])/u.test(held)) return false;
  const [wanted, got] = [amountOf(asked, '.'), amountOf(held.replace(UNIT, ''), asked.includes('.') ? '.' : undefined)];
  // A point or a minus that comes or goes is no formatting. A number with a zero in front is a code.
  if (wanted && got && !/^0\d/.test(asked.trim())) return wanted === got;
  const [parts, padded] = [groupsOf(asked), groupsOf(held)];
  const isPadded = (part: string, place: number): boolean =>
    /^\d+$/.test(part) && part.padStart(padded[place]?.length ?? 0, '0') === padded[place];
  if (
    parts.length > 1 &&
    parts.length === padded.length &&
    parts.every(isPadded) &&
    bare(asked).length < bare(held).length
  )
    return true;
  const shown = [held, held.replace(COUNTRY_CODE, '')].find((each) => bare(each) === bare(asked));
  if (shown === undefined) return false;
  // Spaces and hyphens between digits only help the eye. Any other break is part of a word, a date or an address.
  const meant = breaksIn(asked.replace(/(?<=\d\)?)[\s-]+\(?|[\s-]+(?=\(?\d)/g, '').replace(/[()]/g, ''));
  return meant.every((place) => breaksIn(shown).includes(place));
}

function bare(text: string): string {
  return text.replace(SEPARATORS, '').toLowerCase();
}

/** Rich text keeps lines and words, but not the room between them. */
export function tidy(text: string): string {
  return text
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}

/** Which lines are indented further than which, however wide a tab is. A list that became formatting has lost its own. */
function indentsOf(text: string): string {
  const lines = text
    .replace(/^[ \t]*(?:\d+[.)]|[-+*])\s/gm, '')
    .split('\n')
    .filter((line) => line.trim() !== '');
  const widths = lines.map((line) => /^(?:\t| {2})[ \t]*/.exec(line)?.[0].replaceAll('\t', '    ').length ?? 0);
  const steps = [...new Set([0, ...widths])].sort((a, b) => a - b);
  return widths.flatMap((width) => (width > 0 ? steps.indexOf(width) : [])).join();
}

function unformatted(text: string): string {
  return tidy(
    TYPOGRAPHY.reduce(
      (plain, [sign, typed]) => plain.replace(sign, typed),
      text.replace(MARKDOWN, '').replace(EMPHASIS, '$2'),
    ),
  );
}

/** How what a field holds compares with what it was to hold: the same, the same but for its own formatting, or not. */
export function compareText(kind: FieldKind, asked: string, held: string): 'same' | 'formatted' | 'different' {
  if (kind === 'rich' && indentsOf(asked) !== indentsOf(held)) return 'different';
  if (kind === 'rich' ? tidy(asked) === tidy(held) : asked === held) return 'same';
  if (kind === 'code') return 'different';
  if (kind === 'rich') return unformatted(asked) === unformatted(held) ? 'formatted' : 'different';
  const isFormatted =
    kind === 'line'
      ? asked.trim() === held.trim() || isSameLine(asked, held)
      : asked.trimEnd().toLowerCase() === held.trimEnd().toLowerCase();
  return isFormatted ? 'formatted' : 'different';
}

/** Whether `after` is `before` with `typed` in the place of `selected`, wherever the caret was. */
export function isTypedIn(kind: FieldKind, before: string, selected: string, typed: string, after: string): boolean {
  const fold = (text: string): string => {
    if (kind === 'rich') return unformatted(text).replace(/\s/g, '');
    return kind === 'line' && bare(typed).length === typed.length ? bare(text) : text;
  };
  if (kind === 'rich' && typed.trim() === '') return before !== after || !typed.includes('\n');
  const [old, gone, added, now] = [before, selected, typed, after].map(fold) as [string, string, string, string];
  if (now.length !== old.length - gone.length + added.length) return false;
  // The caret was no later than the first difference, and what it replaced reaches at least to the last.
  const first = differenceOf(old, now).start;
  const kept = sharedEnd(old, now, Math.min(old.length, now.length));
  for (let at = Math.max(0, old.length - kept - gone.length); at <= first; at++)
    if (now.startsWith(added, at) && old.startsWith(gone, at)) return true;
  return false;
}

/** The stretch of `text` that must be replaced to make `other` of it. */
export function differenceOf(text: string, other: string): Span {
  const shorter = Math.min(text.length, other.length);
  let start = 0;
  while (start < shorter && text[start] === other[start]) start++;
  return { start, end: text.length - sharedEnd(text, other, shorter - start) };
}

function sharedEnd(text: string, other: string, most: number): number {
  let length = 0;
  while (length < most && text.at(-1 - length) === other.at(-1 - length)) length++;
  return length;
}

/** Whether a field has passed on the start of a text to what stands around it, as tags and the folders of a path are. */
export function isTakenUp(asked: string, held: string, around: [before: string, after: string]): boolean {
  if (!asked.endsWith(held)) return false;
  const [words = [], before = [], after = []] = [asked.slice(0, asked.length - held.length), ...around].map((text) =>
    groupsOf(text.toLowerCase()),
  );
  const count = (among: string[], word: string): number => among.filter((each) => each === word).length;
  return words.length > 0 && words.every((word) => count(after, word) > count(before, word));
}
