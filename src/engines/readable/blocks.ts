import type { Block, Table } from './document.ts';

/** A paragraph. Like headings, items and cells it takes Markdown: pass plain text through `escapeMarkdown` first. */
export function textBlock(markdown: string): Block {
  return { kind: 'text', text: markdown };
}

/** A heading of level 1 to 6. */
export function headingBlock(level: number, markdown: string): Block {
  return { kind: 'heading', level, text: markdown };
}

/** Lines that are paged and found one by one. Each brings its own marker and indentation, if it has any. */
export function listBlock(items: string[]): Block {
  return { kind: 'list', items };
}

/** Text that is shown as it is, in a fence that nothing inside it can close. */
export function codeBlock(text: string, language = ''): Block {
  return { kind: 'code', fence: backticksAround(text, 3), language, lines: text.split(/\r\n?|\n/) };
}

/** A table. Pipes and line breaks in cells are escaped here, and the header grows to the widest row. */
export function tableBlock(header: string[], rows: string[][]): Table {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), header.length);
  const names = Array.from({ length: width }, (_, column) => header[column] ?? '');
  return { kind: 'table', header: `${tableRow(names)}\n|${'---|'.repeat(width)}`, rows: rows.map(tableRow) };
}

export function tableRow(cells: string[]): string {
  let row = '|';
  for (const cell of cells) row += cell === '' ? ' |' : ` ${CELL_BREAKER.test(cell) ? escapeCell(cell) : cell} |`;
  return row;
}

const CELL_BREAKER = /[|\r\n]/;

function escapeCell(cell: string): string {
  return cell.replaceAll('|', '\\|').replace(/[\r\n]+/g, '<br>');
}

/** A run of backticks longer than any in the text. */
export function backticksAround(text: string, atLeast: number): string {
  let length = atLeast;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

/** A line of code in running text. */
export function codeSpan(text: string): string {
  const ticks = backticksAround(text, 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : ticks + text + ticks;
}
