import type { ListCount } from '../outline.ts';
import { deepClosest } from './deep.ts';
import { takesRoom } from './layout.ts';
import { type Box, boxesIn, heightOf, isFilled, type Line, longestRun, median, pitchOf } from './lines.ts';
import { heightOfOthers, type List, linesOf, roomOf } from './lists.ts';
import { slotsIn } from './slots.ts';

const CELL = 'td, th, [role$=cell], [role=rowheader], [role=columnheader]';
const HEADER = 'th, [role=columnheader]';
const DATA = 'td, [role$=cell]';
export const ROW = 'tr, [role=row]';

function numberIn(element: Element | null | undefined, attribute: string): number {
  return Math.max(0, Number(element?.getAttribute(attribute)) || 0);
}

function distinct(elements: Element[], attribute: string): number {
  return new Set(elements.map((element) => element.getAttribute(attribute) ?? element)).size;
}

/** The rows of data that a grid says it has. Its count takes in the header. */
function statedRows(grid: Element | null): number {
  const headers = [...(grid?.querySelectorAll(ROW) ?? [])].filter(
    (row) => row.querySelector(HEADER) && !row.querySelector(DATA),
  );
  return Math.max(0, numberIn(grid, 'aria-rowcount') - distinct(headers, 'aria-rowindex'));
}

function gridAround(element: Element | undefined): Element | null {
  return deepClosest(element ?? null, (each) => each.matches('[aria-rowcount], [aria-colcount]'));
}

/** Whether a row has room at a side for cells that it does not draw. */
function lacksColumns({ holders }: List, { parts }: Line): boolean {
  const stated = numberIn(gridAround(holders[0]), 'aria-colcount');
  const cells = parts.flatMap((part) => (part.matches(CELL) ? [part] : [...part.querySelectorAll(CELL)]));
  return holders.some((holder) => {
    const scrollsSideways = (each: Element): boolean =>
      each.scrollWidth > each.clientWidth + 1 &&
      (each === document.scrollingElement || getComputedStyle(each).overflowX !== 'visible');
    const pane = deepClosest(holder, scrollsSideways);
    if (!pane) return false;
    if (stated > 0 && cells.length > 0) return cells.length < stated;
    const own = boxesIn(holder).filter(({ element }) => parts.includes(element));
    const inner = own.length === 1 && own[0] ? boxesIn(own[0].element) : own;
    const drawn = inner.filter(({ element }) => isFilled(element) || element.matches('[role$=cell]'));
    const width = Math.max(...drawn.map(({ right }) => right)) - Math.min(...drawn.map(({ left }) => left));
    const usual = median(drawn.map(({ left, right }) => right - left));
    return drawn.length > 2 && width >= pane.clientWidth * 0.9 && pane.scrollWidth - width > usual * 1.5;
  });
}

function countOfSlots(list: List): ListCount {
  const { empty, filled } = slotsIn(list.extent);
  const linesAmong = (slots: Box[]): number => new Set(slots.map(({ top }) => top)).size;
  // Until one of them has been filled, they may as well be for pictures.
  const rows =
    filled.length > 0 ? linesAmong(filled) : linesOf(list).filter(({ parts }) => parts.some(isFilled)).length;
  return { rows, total: rows + (filled.length > 0 ? linesAmong(empty) : 0) };
}

/** How many rows a list draws, and how many it has: by its own word where its height bears that out. */
export function countOf(list: List): ListCount {
  if (list.hasSlots) return countOfSlots(list);
  const lines = linesOf(list);
  const run = longestRun(lines);
  const middle = run[run.length >> 1];
  if (!middle) return { rows: 0, total: 0 };
  const measured = Math.round((heightOf(roomOf(list)) - heightOfOthers(list, lines)) / pitchOf(run));
  const stated = statedRows(gridAround(list.holders[0])) || numberIn(middle.parts[0], 'aria-setsize');
  const total = stated > measured * 0.6 && stated < measured * 1.6 ? stated : measured;
  return {
    rows: lines.length,
    total: Math.max(total, lines.length),
    lacksColumns: !list.to && lacksColumns(list, middle),
  };
}

/** Grids and lists that keep no room for more, and yet say that there is more: they page, or scroll by script alone. */
export function statedCounts(lists: List[]): ListCount[] {
  const holders = lists.flatMap((list) => list.holders);
  const stating = [...document.querySelectorAll('[aria-rowcount], [aria-setsize]')];
  const wholes = new Set(stating.map((each) => (each.hasAttribute('aria-rowcount') ? each : each.parentElement)));
  return [...wholes].flatMap((whole): ListCount[] => {
    if (!whole || holders.some((holder) => whole.contains(holder) || holder.contains(whole)) || !takesRoom(whole))
      return [];
    const isGrid = whole.hasAttribute('aria-rowcount');
    const drawn = [...whole.querySelectorAll(isGrid ? ROW : '[aria-setsize]')].filter(
      (row) => !isGrid || row.querySelector(DATA),
    );
    const rows = distinct(drawn, 'aria-rowindex');
    const total = isGrid ? statedRows(whole) : numberIn(drawn[0], 'aria-setsize');
    const index = drawn[0]?.getAttribute('aria-rowindex');
    const parts = drawn.filter((row, place) => place === 0 || (index && row.getAttribute('aria-rowindex') === index));
    const parents = parts.flatMap(({ parentElement }) => parentElement ?? []);
    const lacks =
      isGrid && lacksColumns({ pane: whole, extent: whole, holders: parents }, { top: 0, bottom: 0, parts });
    // Where each item is wrapped alone, its parent is not the list.
    const hasMore = total > rows && rows > (isGrid ? 0 : 1);
    return hasMore || lacks ? [{ rows, total: Math.max(rows, total), lacksColumns: lacks, isStated: true }] : [];
  });
}
