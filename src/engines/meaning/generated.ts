import type { Markup, Style } from './markup.ts';

/** Strings, and functions with whatever is in their brackets. A slash starts the words for screen readers. */
const CONTENT_PART = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|(?<![\w-])([\w-]+)\(((?:"[^"]*"|[^)"])*)\)|\//gs;
const ESCAPE = /\\(?:([\da-f]{1,6})\s?|\n|(.))/gi;
const LONGEST_CONTENT = 1000;
const GLYPH = /\p{Co}/gu;

/** What a style sheet writes before or after an element's content. */
export interface Generated {
  text: string;
  /** Where it draws an icon in place of text: the character of the icon font, or '' for a picture. */
  glyph?: string;
}

function unescaped(text: string): string {
  return text.replace(ESCAPE, (_, hex?: string, sign = '') =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : sign,
  );
}

/** @param style That of the `::before` or `::after`. Counters are left out: no browser tells their value. */
export function generatedBy(markup: Markup, style: Style): Generated | undefined {
  const content = style('content');
  if (!/["'(]/.test(content) || style('display') === 'none' || style('visibility') === 'hidden') return undefined;
  if (style('opacity') === '0' || /^0(?:px)?$/.test(style('font-size')) || content.includes('counter'))
    return undefined;
  let text = '';
  for (const [part, double, single, call, argument = ''] of content.slice(0, LONGEST_CONTENT).matchAll(CONTENT_PART)) {
    if (part === '/' || text.length > LONGEST_CONTENT) break;
    text += call === 'attr' ? (markup.get(argument.trim().toLowerCase()) ?? '') : unescaped(double ?? single ?? '');
  }
  const words = text.replace(GLYPH, '').replace(/[\p{Cf}\0]/gu, '');
  const glyph = text.match(GLYPH)?.[0] ?? (content.startsWith('url(') ? '' : undefined);
  if (words.trim() === '') return glyph === undefined ? undefined : { text: '', glyph };
  const gap = style('display').includes('block') ? ' ' : '';
  return { text: gap + words.replace(/\s+/g, ' ') + gap };
}
