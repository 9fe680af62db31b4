import { deepClosest, deepParent } from './deep.ts';

/** Where an element's row was in a list that reuses its nodes, and how far that list was scrolled. */
export interface RowPlace {
  top: number;
  height: number;
  scrolled: number;
}

let panes = new Map<Element | null, Element>();

/** Makes known the lists that draw only the rows in view. */
export function noteHolders(lists: { pane: Element; holders: Element[] }[]): void {
  panes = new Map(lists.flatMap(({ pane, holders }) => holders.map((holder) => [holder, pane] as const)));
}

function rowAround(element: Element): Element | null {
  return panes.size > 0 ? deepClosest(element, (each) => panes.has(deepParent(each))) : null;
}

/** Some lists ignore the pointer until a moment after they were last scrolled. */
export function isInMovingList(element: Element): boolean {
  const row = rowAround(element);
  return row !== null && [row, element].every((each) => getComputedStyle(each).pointerEvents === 'none');
}

export function placeOf(element: Element): RowPlace | undefined {
  const row = rowAround(element);
  const pane = row && panes.get(deepParent(row));
  if (!pane) return undefined;
  const { top, height } = row.getBoundingClientRect();
  const paneTop = pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top;
  return { top: top - paneTop + pane.scrollTop, height, scrolled: pane.scrollTop };
}

/** Whether scrolling has given a node to another row, which may read just the same. */
export function isReused(was: RowPlace | undefined, now: RowPlace | undefined): boolean {
  return !!was && !!now && was.scrolled !== now.scrolled && Math.abs(was.top - now.top) > was.height / 2;
}
