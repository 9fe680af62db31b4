import { boxesIn, heightOf, isFilled, linesIn, longestRun, spanOf } from './lines.ts';
import { isKnownWhole, type List } from './lists.ts';
import { isListenedTo, observedElements } from './watched.ts';

function scrollsFar(pane: Element): boolean {
  if (pane.clientWidth === 0 || pane.scrollWidth < pane.clientWidth * 2) return false;
  return pane === document.scrollingElement || /auto|scroll/.test(getComputedStyle(pane).overflowX);
}

/** The element whose children share out a pane's width, below whatever only wraps it. */
export function trackIn(pane: Element, outer = pane): Element {
  const filled = boxesIn(outer).filter(({ element }) => isFilled(element));
  const wide = filled.filter(
    ({ left, right, element }) => Math.max(right - left, element.scrollWidth) > pane.scrollWidth * 0.9,
  );
  const [only, other] = filled.length === 1 ? filled : wide;
  return only && !other ? trackIn(pane, only.element) : outer;
}

function listIn(pane: Element): List[] {
  const track = trackIn(pane);
  const isWatched = isListenedTo(pane) || observedElements().some(({ parentNode }) => parentNode === track);
  if (!isWatched) return [];
  const to = getComputedStyle(pane).direction === 'rtl' ? 'left' : 'right';
  const list: List = { pane, extent: pane, holders: [track], to };
  const lines = linesIn(list.holders, to);
  const run = longestRun(lines);
  // Entries on a time line leave holes, whereas the items of a list fill the view.
  const fillsView = run.length > 1 && run.length === lines.length && heightOf(spanOf(run)) >= pane.clientWidth * 0.9;
  const keepsRoom = pane.scrollWidth - heightOf(spanOf(run)) >= pane.clientWidth;
  return fillsView && keepsRoom && !isKnownWhole(list) ? [list] : [];
}

/** The lists that run from side to side, in the page or in one of the candidates. */
export function sidewaysLists(candidates: Element[]): List[] {
  const panes = new Set([document.scrollingElement ?? [], candidates].flat());
  return [...panes].filter(scrollsFar).flatMap(listIn);
}
