import { deepClosest, deepParent } from './deep.ts';
import {
  type Box,
  boxesIn,
  boxOf,
  heightOf,
  isFilled,
  type Line,
  linesIn,
  longestRun,
  pitchOf,
  type Sideways,
  type Stretch,
  spanOf,
  turned,
} from './lines.ts';
import { hasSlots } from './slots.ts';
import { isListenedTo } from './watched.ts';

const SMALLEST_PANE = 60;
const SMALLEST_ROW = 12;
/** Among so many children, the first, the middle and the last tell whether there is room left. */
const MANY_CHILDREN = 100;
const LEVELS_TO_ROWS = 6;
const LEVELS_TO_STAGE = 3;
/** How far from the box that it drives a scrollbar may be. */
const SCROLLBAR_REACH = 40;
/** With fewer children than this, an element may be a header, a body and a footer. */
const SURELY_ROWS = 4;

/** A list that draws only the rows in view, and keeps empty room for the others. */
export interface List {
  /** What scrolls it. */
  pane: Element;
  /** What is as tall as all of its rows. It may be the pane. */
  extent: Element;
  /** The parents of its rows: several where columns are pinned, none while it is out of view and draws nothing. */
  holders: Element[];
  /** Where its rows are drawn, if that is not in the extent: the pane is only a scrollbar. */
  stage?: Element;
  /** It keeps an empty box for each row that it does not draw. */
  hasSlots?: boolean;
  to?: Sideways;
}

/** Lists that have been scrolled through and had no more rows, with the height that they had then. */
const wholeAt = new WeakMap<Element, number>();

export function isKnownWhole(list: Pick<List, 'pane' | 'extent' | 'to'>): boolean {
  return wholeAt.get(list.extent) === Math.round(heightOf(roomOf(list)));
}

export function noteWhole(list: List): void {
  wholeAt.set(list.extent, Math.round(heightOf(roomOf(list))));
}

/** The part of the viewport through which a pane shows its content. */
export function viewOf(pane: Element, to?: Sideways): Stretch {
  if (to) {
    const box = boxOf(pane);
    const left = pane === document.scrollingElement ? 0 : box.left + pane.clientLeft;
    return turned({ ...box, left, right: left + pane.clientWidth }, to);
  }
  const top = pane === document.scrollingElement ? 0 : boxOf(pane).top + pane.clientTop;
  return { top, bottom: top + pane.clientHeight };
}

/** How much of a list its pane shows at once, in pixels. */
export function screenOf({ pane, to }: List): number {
  return to ? pane.clientWidth : pane.clientHeight;
}

/** Where all of a list's rows would be in the viewport. */
export function roomOf({ pane, extent, to }: Pick<List, 'pane' | 'extent' | 'to'>): Stretch {
  if (extent !== pane) return boxOf(extent);
  const top = viewOf(pane, to).top - (to ? Math.abs(pane.scrollLeft) : pane.scrollTop);
  return { top, bottom: top + (to ? pane.scrollWidth : pane.scrollHeight) };
}

/** The page, and those of the candidates, that have more content than they show at once. */
export function panesAmong(candidates: Element[]): Element[] {
  const { scrollingElement: page, body, documentElement } = document;
  const overflows = (pane: Element): boolean =>
    pane.clientHeight >= SMALLEST_PANE && pane.scrollHeight > pane.clientHeight + SMALLEST_ROW;
  // The body's overflow is the page's, unless the root has one of its own.
  const clips = (pane: Element): boolean =>
    getComputedStyle(pane).overflowY !== 'visible' &&
    (pane !== body || getComputedStyle(documentElement).overflowY !== 'visible');
  const inner = candidates.filter((pane) => pane !== page && overflows(pane) && clips(pane));
  return page && overflows(page) ? [page, ...inner] : inner;
}

/** The lists that some panes scroll. Only elements taller than their pane are looked into, so it costs next to nothing. */
export function listsIn(panes: Element[]): List[] {
  return panes.flatMap((pane) => drivenBy(pane, panes) ?? joinPinned(search(pane, pane, new Set(panes))));
}

/** The list that a pane with nothing in it scrolls, by a script that draws the rows in a box beside or under it. */
function drivenBy(pane: Element, panes: Element[]): List | undefined {
  if (isFilled(pane) || !isListenedTo(pane) || isKnownWhole({ pane, extent: pane })) return undefined;
  const bar = boxOf(pane);
  const isBeside = (box: Box): boolean =>
    Math.min(box.bottom, bar.bottom) - Math.max(box.top, bar.top) > Math.max(heightOf(box), heightOf(bar)) * 0.7 &&
    Math.max(box.left - bar.right, bar.left - box.right) <= SCROLLBAR_REACH;
  // A scrollbar may also stand in for that of a box which has all of its content.
  const isAsTall = (stage: Element): boolean =>
    [stage, ...panes.filter((other) => stage.contains(other))].some(
      (each) => each.scrollHeight > pane.scrollHeight * 0.9,
    );
  for (
    let level = 0, around = deepParent(pane);
    around && level < LEVELS_TO_STAGE;
    level++, around = deepParent(around)
  ) {
    const stages = boxesIn(around).filter((box) => isBeside(box) && isFilled(box.element));
    if (stages.some(({ element }) => isAsTall(element))) return undefined;
    const lists = stages.map(({ element: stage }) => ({ pane, extent: pane, stage, holders: holdersIn(stage) }));
    if (lists.length > 0) return lists.find((list) => list.holders.length > 0 && keepsRoom(list, true));
  }
  return undefined;
}

/** The rows that a list draws. An empty slot in view may be about to be filled, and one out of view is no row. */
export function linesOf(list: List): Line[] {
  const lines = linesIn(list.holders, list.to);
  if (!list.hasSlots) return lines;
  const { top, bottom } = viewOf(list.pane);
  return lines.filter((line) => (line.bottom > top && line.top < bottom) || line.parts.some(isFilled));
}

function search(pane: Element, extent: Element, panes: Set<Element>): List[] {
  const room = roomOf({ pane, extent });
  if (extent.childElementCount > MANY_CHILDREN && isFull(extent, room)) return [];
  const view = pane.clientHeight;
  const boxes = boxesIn(extent);
  const isTall = (box: Box): boolean =>
    !panes.has(box.element) && (heightOf(box) > view || box.element.scrollHeight > view || isOnlyWrapper(box));
  const inner = boxes.filter(isTall).flatMap(({ element }) => search(pane, element, panes));
  if (inner.some(({ holders }) => holders.length > 0) || heightOf(room) <= view) return inner;

  const filled = boxes.filter(({ element }) => isFilled(element));
  const gap = widestGap(room, filled);
  if (gap < SMALLEST_ROW || isKnownWhole({ pane, extent })) return inner;
  if (filled.length < boxes.length && hasSlots(extent, pane, viewOf(pane)))
    return [{ pane, extent, holders: [extent], hasSlots: true }];
  const spacers = boxes.filter((box) => !filled.includes(box)).map(({ element }) => element);
  const isComputed = [extent, ...spacers].some((element) => writtenSize(element) >= gap * 0.9);
  if (!isComputed && gap < view / 2) return inner;
  const list = { pane, extent, holders: holdersIn(extent) };
  if (list.holders.length > 0) return keepsRoom(list, isComputed) ? [list] : inner;
  const isUnbegun = isComputed && !isFilled(extent) && gap > view * 2 && shareInView(list) <= 0;
  return isUnbegun && inner.length === 0 ? [list] : inner;
}

function isOnlyWrapper(box: Box): boolean {
  return heightOf(box) === 0 && getComputedStyle(box.element).display === 'contents';
}

function isFull({ firstElementChild: first, lastElementChild: last, children }: Element, room: Stretch): boolean {
  const middle = children[children.length >> 1];
  if (!first || !middle || !last || ![first, middle, last].every(isFilled)) return false;
  return boxOf(first).top - room.top < SMALLEST_ROW && room.bottom - boxOf(last).bottom < SMALLEST_ROW;
}

function widestGap(room: Stretch, filled: Stretch[]): number {
  let [widest, reached] = [0, room.top];
  for (const { top, bottom } of filled.toSorted((a, b) => a.top - b.top)) {
    widest = Math.max(widest, top - reached);
    reached = Math.max(reached, bottom);
  }
  return Math.max(widest, room.bottom - reached);
}

/** The greatest height that is written on an element itself, or on a spacer row's cell: a script has worked it out. */
function writtenSize(element: Element): number {
  const sized = element.localName === 'tr' ? [element, ...element.children] : [element];
  const written = sized
    .map((each) => `${each.getAttribute('style')};height:${each.getAttribute('height')}px`)
    .join(';');
  const sizes = written.replace(/width:[^;]*/g, '').match(/[\d.]+(?:e\+?\d+)?(?=px)/g) ?? [];
  return Math.max(0, ...sizes.map(Number));
}

/** The elements in which the most rows follow one another, side by side if there are several. */
export function holdersIn(extent: Element): Element[] {
  const found: { holder: Element; run: Line[] }[] = [];
  const look = (holder: Element, level: number): void => {
    const run = longestRun(linesIn([holder]));
    const tags = run.map(({ parts }) => parts[0]?.localName);
    const areAlike = run.length > 1 && tags.filter((tag) => tag === tags[tags.length >> 1]).length > run.length * 0.7;
    if (areAlike) found.push({ holder, run });
    if ((areAlike && run.length >= SURELY_ROWS) || level === LEVELS_TO_ROWS) return;
    const boxes = boxesIn(holder);
    // One of several rows is no list, however many lines it has.
    const least = areAlike ? heightOf(spanOf(run)) * 0.6 : 0;
    for (const box of boxes) if (heightOf(box) >= least && isFilled(box.element)) look(box.element, level + 1);
  };
  look(extent, 0);
  const best = found.toSorted((a, b) => b.run.length - a.run.length)[0];
  return found.filter(({ run }) => best && standLevel(run, best.run)).map(({ holder }) => holder);
}

function standLevel(some: Line[], others: Line[]): boolean {
  const level = some.filter(({ top }) => others.some((other) => Math.abs(other.top - top) <= 2));
  return level.length > Math.max(some.length, others.length) / 2;
}

/** How many pixels of a list's room are in view. */
function shareInView(list: List, stretch = roomOf(list)): number {
  const view = viewOf(list.pane);
  return Math.min(view.bottom, stretch.bottom) - Math.max(view.top, stretch.top);
}

/** The height of what shares the room with the rows, such as a header. */
export function heightOfOthers({ extent, holders, stage = extent, to }: List, lines: Line[]): number {
  const rows = new Set(lines.flatMap(({ parts }) => parts));
  let height = 0;
  for (let inner: Element | undefined, outer = holders[0]; outer && inner !== stage; ) {
    for (const box of boxesIn(outer)) {
      const holdsRows = box.element === inner || holders.some((holder) => box.element.contains(holder));
      if (!holdsRows && !rows.has(box.element) && isFilled(box.element)) height += heightOf(turned(box, to));
    }
    [inner, outer] = [outer, deepParent(outer) ?? undefined];
  }
  return height;
}

/** Tells room that is kept for rows from a margin, a stretched column, or a calendar with few entries. */
function keepsRoom(list: List, isComputed: boolean): boolean {
  const lines = linesIn(list.holders);
  const run = longestRun(lines);
  const [pitch, view] = [pitchOf(run), list.pane.clientHeight];
  const taken = heightOf(spanOf(run)) + heightOfOthers(list, lines);
  const spare = heightOf(roomOf(list)) - taken;
  const uncovered = shareInView(list) - Math.max(0, shareInView(list, spanOf(run)));
  if (spare < pitch * 0.9 || lines.length > run.length + 2 || uncovered > Math.max(view / 3, pitch * 2)) return false;
  const isMoved = (element: Element): boolean => {
    const { position, transform } = getComputedStyle(element);
    return element === list.extent || position === 'absolute' || transform !== 'none';
  };
  const isPlaced = deepClosest(run.at(-1)?.parts[0] ?? null, isMoved) !== list.extent;
  if (spare >= view) return isPlaced || isComputed;
  const isWholeRows = Math.abs(spare - Math.round(spare / pitch) * pitch) < 2;
  return isComputed && run.length >= SURELY_ROWS && (isPlaced || isWholeRows);
}

/** Pinned columns are lists of their own, level with the rest. */
function joinPinned(lists: List[]): List[] {
  const joined: List[] = [];
  for (const list of lists) {
    const room = roomOf(list);
    const beside = joined.find((other) => {
      const { top, bottom } = roomOf(other);
      return Math.abs(top - room.top) + Math.abs(bottom - room.bottom) < SMALLEST_ROW;
    });
    if (beside?.holders.length === 0) joined[joined.indexOf(beside)] = list;
    else if (beside && standLevel(linesIn(beside.holders), linesIn(list.holders))) beside.holders.push(...list.holders);
    else if (!beside || list.holders.length > 0) joined.push(list);
  }
  return joined;
}
