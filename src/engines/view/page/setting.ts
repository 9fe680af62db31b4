import type { ElementAddress } from '../outline.ts';
import { deepParent, eachChild } from './deep.ts';
import { headingOver, rowOf } from './records.ts';
import { elementAt } from './registry.ts';

/** What stands around an element. It is not masked yet. */
export interface Setting {
  /** The cells of its row, or the pieces of text in its list item or card. */
  row: { column: string; text: string }[];
  column: string;
  under: string;
}

const MOST_CELLS = 40;
const LONGEST_TEXT = 2000;
const CELL = 'td, th, [role$=cell], [role=rowheader], [role=columnheader]';
const NO_TEXT = 'script, style, select, textarea';

export function settingsOf(addresses: ElementAddress[]): (Setting | null)[] {
  const columns = new Map<Element | null, string[]>();
  return addresses.map((address) => {
    const element = elementAt(address);
    if (!element) return null;
    const row = rowOf(element);
    const cells = [...(row?.children ?? [])].filter((child) => child.matches(CELL)).slice(0, MOST_CELLS);
    const table = cells[0]?.closest('table, [role=table], [role$=grid]') ?? null;
    const names = columns.get(table) ?? columnsOf(table);
    columns.set(table, names);
    const places = spread(cells);
    const columnOf = (at: number): string => names[places.indexOf(cells[at] as Element)] ?? '';
    return {
      row:
        cells.length > 0
          ? cells.map((cell, at) => ({ column: columnOf(at) || `column ${at + 1}`, text: textOf(cell) }))
          : (row ? piecesOf(row) : []).slice(0, MOST_CELLS).map((text) => ({ column: '', text })),
      column: columnOf(cells.findIndex((cell) => cell.contains(element))),
      under: headingOver(deepParent(row ?? element))[0] ?? '',
    };
  });
}

function columnsOf(table: Element | null): string[] {
  const header = table?.querySelector('thead tr:last-child, tr:has(> th):not(:has(> td)), :has(> [role=columnheader])');
  return spread([...(header?.children ?? [])].filter((child) => child.matches(CELL)).slice(0, MOST_CELLS)).map(textOf);
}

/** Each cell once for each column that it covers. */
function spread(cells: Element[]): Element[] {
  return cells.flatMap((cell) =>
    new Array<Element>(Math.min((cell as HTMLTableCellElement).colSpan ?? 1, MOST_CELLS)).fill(cell),
  );
}

function textOf(cell: Element): string {
  return piecesOf(cell).join('');
}

/** A text that is too long is left out, since a part of it may be a part of a secret. */
function piecesOf(part: Element, pieces: string[] = []): string[] {
  eachChild(part, (child) => {
    if (child instanceof Text && child.data.trim() && child.length <= LONGEST_TEXT) pieces.push(child.data);
    if (!(child instanceof Element) || child.matches(NO_TEXT)) return;
    if (child.checkVisibility() || getComputedStyle(child).display === 'contents') piecesOf(child, pieces);
  });
  return pieces;
}
