import { deepClosest, deepParent } from './deep.ts';
import { boxOf, heightOf, turned } from './lines.ts';
import { type List, roomOf } from './lists.ts';

/** Where an element's row was in a list that reuses its nodes, and how far that list was scrolled. */
export interface RowPlace {
  top: number;
  height: number;
  scrolled: number;
}

let known = new Map<Element | null, List>();

/** Makes known the lists that draw only the rows in view. */
export function noteHolders(lists: List[]): void {
  known = new Map(lists.flatMap((list) => list.holders.map((holder) => [holder, list] as const)));
}

function rowAround(element: Element): Element | null {
  return known.size > 0 ? deepClosest(element, (each) => known.has(deepParent(each))) : null;
}

/** Some lists ignore the pointer until a moment after they were last scrolled. */
export function isInMovingList(element: Element): boolean {
  const row = rowAround(element);
  return row !== null && [row, element].every((each) => getComputedStyle(each).pointerEvents === 'none');
}

export function placeOf(element: Element): RowPlace | undefined {
  const row = rowAround(element);
  const list = row && known.get(deepParent(row));
  if (!list) return undefined;
  const { pane, to } = list;
  const box = turned(boxOf(row), to);
  const top = box.top - roomOf({ ...list, extent: pane }).top;
  return { top, height: heightOf(box), scrolled: to ? pane.scrollLeft : pane.scrollTop };
}

/** Whether scrolling has given a node to another row, which may read just the same. */
export function isReused(was: RowPlace | undefined, now: RowPlace | undefined): boolean {
  return !!was && !!now && was.scrolled !== now.scrolled && Math.abs(was.top - now.top) > was.height / 2;
}
