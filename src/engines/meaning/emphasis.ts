import type { Markup, Style } from './markup.ts';

/** A way of drawing text that changes what it says. */
export type Emphasis = 'struck' | 'inserted' | 'raised' | 'lowered';

/** `nudged` text is small or moved up, which is how shops set cents, and also how much else is laid out. */
export type Drawing = Emphasis | 'nudged';

const DELIMITERS: Record<Emphasis, [string, string]> = {
  struck: ['~~', '~~'],
  inserted: ['++', '++'],
  raised: ['^', '^'],
  lowered: ['_(', ')'],
};

const ORDINAL = /^(?:st|nd|rd|th|er?|re|ème|[oaºª])\s*$/i;

/** What an element's tag, role or style does to its text. Style sheets often reset the tags, which still mean it. */
export function drawingOf(markup: Markup, style: Style): Drawing | undefined {
  const [{ name }, role] = [markup, markup.get('role')];
  if (name === 'del' || role === 'deletion' || style('text-decoration-line').includes('line-through')) return 'struck';
  // Advertisements are `<ins>` too, and they are boxes.
  if ((name === 'ins' && !style('display').includes('block')) || role === 'insertion') return 'inserted';
  const alignment = style('vertical-align');
  if (name === 'sup' || alignment === 'super') return 'raised';
  if (name === 'sub' || alignment === 'sub') return 'lowered';
  if (name === 'td' || name === 'th' || name === 'tr') return undefined;
  const isSmaller = name === 'small' || /^(?:0?\.\d+em|\d\d%|smaller)/.test(style('font-size'));
  return isSmaller || /^(?:top|text-top|0?\.?0*[1-9])/.test(alignment) || style('top').startsWith('-')
    ? 'nudged'
    : undefined;
}

/**
 * Leaves out what only adds noise, such as the "st" of "1st", the 2 of H₂O, or a raised "[1]" that joins nothing.
 *
 * @param before The character before the element on its line.
 */
export function emphasisOf(drawing: Drawing, before: string, textOf: () => string): Emphasis | undefined {
  if (drawing === 'struck' || drawing === 'inserted') return drawing;
  const followsDigit = /\d/.test(before);
  if (drawing !== 'raised' && !followsDigit) return undefined;
  const text = textOf().trimStart();
  if (drawing !== 'raised') return /^\d{1,4}\s*$/.test(text) ? (drawing === 'nudged' ? 'raised' : drawing) : undefined;
  return /^[-−+]?[\p{L}\p{N}]/u.test(text) && !(followsDigit && ORDINAL.test(text)) ? drawing : undefined;
}

/**
 * Puts delimiters around each line of Markdown, inside the white space at its ends.
 *
 * @example emphasise(' 80€ ', 'struck') // ' ~~80€~~ '
 */
export function emphasise(markdown: string, emphasis: Emphasis): string {
  const [open, close] = DELIMITERS[emphasis];
  return markdown.replace(/\S(?:.*\S)?/g, (line) => open + line + close);
}
