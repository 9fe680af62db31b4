import { findUnderEscapes } from '../../core/redact/escapes.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { joinSpans, replaceSpans, type Span } from '../../core/redact/span.ts';

export interface Detail {
  /** A `code` is one that was e-mailed, and is too short for a redactor. */
  kind: 'email' | 'phone' | 'code' | 'other';
  value: string;
}

const STAND_INS: Record<Detail['kind'], string> = {
  email: '***@***.com',
  phone: '***-***-****',
  code: MASK,
  other: '***',
};
/** Anything shorter says nothing about a person, and stands all over a page. */
const SHORTEST = 2;
/** Sites drop or rewrite the country and area codes. These last digits stay. */
const LOCAL_DIGITS = 7;
const BETWEEN_DIGITS = '[\\s\\p{Pd}().+/]{0,3}';

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Scripts that are written without spaces have no word to stand alone in. */
function alone(source: string, value: string): string {
  const part = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\d]';
  const before = new RegExp(`^${part}`, 'u').test(value) ? `(?<!${part})` : '';
  const after = new RegExp(`${part}$`, 'u').test(value) ? `(?!${part})` : '';
  return before + source + after;
}

function sourceOf({ kind, value }: Detail): string {
  const digits = value.match(/\d/g) ?? [];
  if (kind === 'phone' && digits.length >= LOCAL_DIGITS) {
    const codes = digits.slice(0, -LOCAL_DIGITS).map((digit) => `(?:${digit}${BETWEEN_DIGITS})?`);
    return `[+(]{0,2}${codes.join('')}${digits.slice(-LOCAL_DIGITS).join(BETWEEN_DIGITS)}`;
  }
  const words = value.split(/\s+/).map(literal).join('[\\s+]{1,40}');
  return kind === 'email' ? words : alone(words, value);
}

/** Finds a person's details in any case, under URL, HTML, JSON and Markdown escapes, and a phone number however it is grouped. */
export class Details {
  readonly #patterns: [Detail['kind'], RegExp][];

  constructor(details: Detail[]) {
    const known = details
      .map(({ kind, value }) => ({ kind, value: value.trim() }))
      .filter(({ value }) => value.length >= SHORTEST)
      .sort((a, b) => b.value.length - a.value.length);
    // Addresses go first, since a name may be part of one.
    this.#patterns = (['email', 'phone', 'code', 'other'] as const).flatMap((kind) => {
      const sources = known.filter((detail) => detail.kind === kind).map(sourceOf);
      return sources.length > 0 ? [[kind, new RegExp(sources.join('|'), 'giu')]] : [];
    });
  }

  spans(text: string): Span[] {
    return joinSpans(this.#patterns.flatMap(([, pattern]) => spansOf(pattern, text)));
  }

  text(text: string): string {
    return this.#patterns.reduce(
      (whole, [kind, pattern]) => replaceSpans(whole, spansOf(pattern, whole), () => STAND_INS[kind]),
      text,
    );
  }
}

function spansOf(pattern: RegExp, text: string): Span[] {
  const find = (layer: string): Span[] =>
    [...layer.matchAll(pattern)].map(({ index, 0: found }) => ({ start: index, end: index + found.length }));
  return joinSpans(findUnderEscapes(text, find));
}
