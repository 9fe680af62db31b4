import type { ListCount } from '../outline.ts';
import { type Box, boxesIn, isFilled, median } from './lines.ts';
import { isListenedTo, observedElements } from './watched.ts';

const FEWEST_ITEMS = 2;

function widthOf({ left, right }: Pick<Box, 'left' | 'right'>): number {
  return right - left;
}

function scrollsFar(pane: Element): boolean {
  if (pane.clientWidth === 0 || pane.scrollWidth < pane.clientWidth * 2) return false;
  return pane === document.scrollingElement || /auto|scroll/.test(getComputedStyle(pane).overflowX);
}

/** The element whose children share out a pane's width, below whatever only wraps it. */
function trackIn(outer: Element, pane: Element): Element {
  const filled = boxesIn(outer).filter(({ element }) => isFilled(element));
  const wide = filled.filter((box) => Math.max(widthOf(box), box.element.scrollWidth) > pane.scrollWidth * 0.9);
  const [only, other] = filled.length === 1 ? filled : wide;
  return only && !other ? trackIn(only.element, pane) : outer;
}

function countIn(pane: Element): ListCount[] {
  const boxes = boxesIn(trackIn(pane, pane)).filter((box) => widthOf(box) > 0);
  const items = boxes.filter(({ element }) => isFilled(element)).sort((a, b) => a.left - b.left);
  const lefts = [...new Set(items.map(({ left }) => Math.round(left)))];
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last || lefts.length < FEWEST_ITEMS) return [];
  const drawn = widthOf({ left: first.left, right: Math.max(last.right, first.right) });
  const pitch = (last.left - first.left) / (lefts.length - 1);
  // Entries on a time line leave holes, and a strip of items fills the view.
  const isStrip = pitch <= median(items.map(widthOf)) * 1.5 && drawn >= pane.clientWidth * 0.9;
  const spare = pane.scrollWidth - drawn;
  if (!isStrip || spare < pane.clientWidth) return [];
  const blank = new Set(boxes.filter((box) => !items.includes(box)).map(({ element }) => element));
  if (!isListenedTo(pane) && !observedElements().some((element) => blank.has(element))) return [];
  const more = Math.round((spare / pitch) * (items.length / lefts.length));
  return [{ rows: items.length, total: items.length + more, isSideways: true }];
}

/** Lists that run from side to side and draw only the items in view, in the page or one of the candidates. */
export function sidewaysCounts(candidates: Element[]): ListCount[] {
  const panes = new Set([document.scrollingElement ?? [], candidates].flat());
  return [...panes].filter(scrollsFar).flatMap(countIn);
}
