// The way back from the Markdown that blocks.ts and html/inline.ts write.
import type { Table } from './document.ts';

/** A link or an image, with its label and its target. */
export const LINK = /(?<!\\)!?\[((?:\\.|\[[^[\]]{0,40}\]|[^\\[\]])*)\]\(([^\s()]*)\)/g;
const MARKUP = /\\([^\p{L}\p{N} ])|(`+) ?(.*?) ?\2|\*{1,3}(?! )|(?<! )\*{1,3}|<br>/gu;

/** A pipe inside a cell is escaped, so one that follows a space always ends a cell. */
export function cellsOf(row: string): string[] {
  return row
    .slice(1, -2)
    .split(' |')
    .map((cell) => cell.slice(1).replaceAll('\\|', '|'));
}

export function headerOf({ header }: Table): string[] {
  return cellsOf(header.slice(0, header.lastIndexOf('\n')));
}

/** The words, without link targets, emphasis and escapes. Struck-out text keeps its marks, since they carry meaning. */
export function plainText(markdown: string): string {
  if (!/[[\\`*<]/.test(markdown)) return markdown;
  return markdown
    .replace(LINK, '$1')
    .replace(MARKUP, (found, escaped, _, code) => escaped ?? code ?? (found === '<br>' ? '\n' : ''))
    .trim();
}

/** What a column is called. */
export function columnNames(table: Table): string[] {
  return headerOf(table).map((cell) => plainText(cell).replace(/\s+/g, ' '));
}
