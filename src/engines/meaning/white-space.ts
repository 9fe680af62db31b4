import type { Style } from './markup.ts';

/** Which white space of the source a person sees. */
export type Spacing = 'collapsed' | 'lines' | 'kept';

/** Stands for a space that counts, until `releaseSpaces`. The redactor takes it for a space. */
const HELD = '\u00a0';
const COLLAPSIBLE = /\s{2,}|[^\S ]/g;
const INDENT = /^[ \t\n\r]*(\u00a0[\u00a0 ]+)/;

/** Nothing, where the style leaves it to be inherited. */
export function spacingOf(style: Style): Spacing | undefined {
  const value = style('white-space-collapse');
  if (/^(?:pre-line|preserve-breaks)/.test(value)) return 'lines';
  if (/^(?:pre|break-spaces)/.test(value)) return 'kept';
  return /^(?:normal|nowrap|collapse|initial)/.test(value) ? 'collapsed' : undefined;
}

/** Whether text is set as code is. Nothing, where the style leaves it to be inherited. */
export function isMonospace(style: Style): boolean | undefined {
  const family = style('font-family');
  return family === '' || family === 'inherit' ? undefined : /mono|courier|consol|menlo|monaco/i.test(family);
}

/** A piece of text with the white space that shows. What later squeezing must leave alone is held. */
export function spaced(text: string, spacing: Spacing, startsLine: boolean): string {
  if (spacing === 'lines') return text.replace(/\r\n?/g, '\n').replace(/[^\S\n]+/g, ' ');
  if (spacing === 'kept') {
    const hold = (gap: string, at: number, whole: string): string =>
      gap.length > 1 || (at === 0 ? startsLine : whole[at - 1] === '\n') ? HELD.repeat(gap.length) : ' ';
    return text.replace(/\r\n?/g, '\n').replace(/[^\S\n\t]+/g, hold);
  }
  // Where nothing keeps spaces, code is indented with those that do not break.
  const [lead = '', indent = ''] = (startsLine && text.includes(HELD) && INDENT.exec(text)) || [];
  return HELD.repeat(indent.length) + text.slice(lead.length).replace(COLLAPSIBLE, ' ');
}

export function holdSpaces(text: string): string {
  return text.replaceAll(' ', HELD);
}

/** Finished Markdown with its held spaces as spaces, other than at the ends of lines. */
export function releaseSpaces(markdown: string): string {
  if (!markdown.includes(HELD) && !markdown.includes('\t')) return markdown;
  const lines = markdown.replaceAll(HELD, ' ').split('\n');
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd();
}

/** Trims the white space that is not held. */
export function trimLoose(markdown: string): string {
  let start = 0;
  while (markdown[start] === ' ' || markdown[start] === '\n') start++;
  return markdown.slice(start).trimEnd();
}

/** Controls, soft hyphens, zero-width spaces and Unicode tags: nobody sees them, and they can split a secret. */
export function withoutInvisible(text: string): string {
  return text.replace(/[^\P{Cc}\s]|[\u00ad\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu, '');
}
