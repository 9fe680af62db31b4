import { deepClosest, deepParent } from './deep.ts';
import { boxesIn, boxOf, isFilled, type Line, linesIn } from './lines.ts';
import { ROW } from './list-counts.ts';
import type { List } from './lists.ts';
import { nodesIn, type Survey } from './survey.ts';

/** How far above its rows a header that is a table of its own may end. */
const HEADER_REACH = 30;
const LEVELS_TO_HEADER = 4;

/** A grid adds cells in the order in which they come into view. */
function cellsOf(row: Element): Node[] {
  const isIndexed = row.querySelector(':scope > [aria-colindex]') !== null;
  const indexOf = (node: Node): number => Number((node as Element).ariaColIndex) || 0;
  return isIndexed ? nodesIn(row).sort((a, b) => indexOf(a) - indexOf(b)) : nodesIn(row);
}

function join<Form>(survey: Survey<Form>, parts: Element[]): void {
  const cells = parts.flatMap(cellsOf);
  for (const [place, part] of parts.entries()) survey.arranged.set(part, place === 0 ? cells : []);
}

/** The elements to read for a line. Its pinned parts become one row, and tiles stay as they are. */
export function arrangeLine<Form>(survey: Survey<Form>, { parts }: Line): Element[] {
  if (new Set(parts.map(deepParent)).size < parts.length) return parts;
  join(survey, parts);
  return parts.slice(0, 1);
}

/** Makes one row of the parts that a grid numbers alike, as it does where columns are pinned. */
export function joinNumberedRows<Form>(survey: Survey<Form>, grid: Element): void {
  const rows = new Map<string | null, Element[]>();
  for (const row of grid.querySelectorAll(`:is(${ROW})[aria-rowindex]`))
    rows.set(row.ariaRowIndex, [...(rows.get(row.ariaRowIndex) ?? []), row]);
  for (const parts of rows.values()) {
    const drawn = parts.filter((part) => part.checkVisibility() && part.closest('[aria-rowcount]') === grid);
    if (drawn.length > 1) join(survey, drawn);
  }
}

/** A header stays in place by being a table of its own, above the pane. */
function adoptHeader<Form>(survey: Survey<Form>, { pane, holders }: List): void {
  const table = deepClosest(holders[0] ?? null, (each) => each === pane || each.localName === 'table');
  if (!(table instanceof HTMLTableElement) || table.tHead) return;
  let around = pane.parentElement;
  for (let level = 0; around && level < LEVELS_TO_HEADER; level++, around = around.parentElement) {
    const header = [...around.querySelectorAll('table')].find(
      (other) =>
        other.querySelector('th') &&
        !other.querySelector('tbody td') &&
        Math.abs(boxOf(other).bottom - boxOf(pane).top) <= HEADER_REACH,
    );
    if (!header) continue;
    survey.arranged.set(table, [...nodesIn(header), ...(survey.arranged.get(table) ?? nodesIn(table))]);
    survey.arranged.set(header, []);
    return;
  }
}

/** Has a pass read a list's rows from top to bottom, whatever their order in the DOM, or `captured` in their place. */
export function arrangeList<Form>(survey: Survey<Form>, list: List, captured?: Form[]): void {
  const lines = linesIn(list.holders, list.to);
  const drawn = new Set(lines.flatMap(({ parts }) => parts));
  for (const [place, holder] of list.holders.entries()) {
    const others = boxesIn(holder).filter(({ element }) => !drawn.has(element) && isFilled(element));
    const rows = place > 0 ? [] : captured ? [{ captured }] : lines.flatMap((line) => arrangeLine(survey, line));
    survey.arranged.set(holder, [...others.map(({ element }) => element), ...rows]);
  }
  adoptHeader(survey, list);
}
