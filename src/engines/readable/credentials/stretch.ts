import type { Span } from '../../../core/redact/span.ts';

/** How far a label is read backwards, and how far a sentence, a heading and a list reach. */
export const REACH = { label: 60, sentence: 300, section: 1000, list: 4000 };

export function spanOf({ 0: found, index }: RegExpExecArray, offset = 0): Span {
  return { start: offset + index, end: offset + index + found.length };
}

/** @param pattern A sticky one. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** As much of the text before a place as could be its label. */
export function before(text: string, at: number): string {
  return text.slice(Math.max(0, at - REACH.label), at);
}

/** Some text from a place on, with the whole of the word in which it ends. */
export function stretchAt(text: string, at: number, reach: number): string {
  return text.slice(at, at + reach) + (matchAt(/\S{0,400}/y, text, at + reach)?.[0] ?? '');
}

/** The same, up to the next heading. */
export function sectionAt(text: string, at: number, reach: number): string {
  return stretchAt(text, at, reach).split(/\n#+ /, 1)[0] ?? '';
}
