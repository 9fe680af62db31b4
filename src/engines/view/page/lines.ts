import { eachChild, shadowOf } from './deep.ts';
import { presenceOf } from './layout.ts';

const SAYS_SOMETHING = 'img, input, select, textarea, iframe, canvas, video';
/** How far apart the tops of things on one line may be. */
const SAME_LINE = 2;
const WIDEST_MARGIN = 40;

/** A vertical stretch, in pixels. */
export interface Stretch {
  top: number;
  bottom: number;
}

export interface Box extends Stretch {
  element: Element;
  left: number;
  right: number;
}

/** What stands side by side as one row of a list: one element, its pinned parts, or tiles. From left to right. */
export interface Line extends Stretch {
  parts: Element[];
}

/** Where a list runs to, if not down. Its boxes are turned, so that its start is the top and its items are rows. */
export type Sideways = 'right' | 'left';

export function turned(box: Box, to: Sideways | undefined): Box {
  if (!to) return box;
  const [top, bottom] = to === 'right' ? [box.left, box.right] : [-box.right, -box.left];
  return { element: box.element, top, bottom, left: box.top, right: box.bottom };
}

export function heightOf({ top, bottom }: Stretch): number {
  return bottom - top;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

/** Whether there is anything to read in an element. It stops at the first word, so size costs nothing. */
export function isFilled(element: Element): boolean {
  if (element.matches(SAYS_SOMETHING)) return true;
  const given = element instanceof HTMLSlotElement ? element.assignedElements() : [];
  if (given.some(isFilled)) return true;
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) {
    if (child instanceof Text ? /\S/.test(child.data) : isReadable(child) && isFilled(child)) return true;
  }
  return false;
}

function isReadable(node: Node): node is Element {
  return node instanceof Element && node.localName !== 'style' && node.localName !== 'script';
}

/** The text in a node, across shadow roots. */
export function deepText(node: Node): string {
  if (!isReadable(node)) return node instanceof Text ? node.data : '';
  let text = '';
  eachChild(node, (child) => {
    text += deepText(child);
  });
  return text;
}

export function boxOf(element: Element): Box {
  const { top, bottom, left, right } = element.getBoundingClientRect();
  return { element, top, bottom, left, right };
}

/** Where the children of an element are in the viewport. */
export function boxesIn(element: Element): Box[] {
  const boxes: Box[] = [];
  eachChild(element, (child) => {
    if (child instanceof Element) boxes.push(boxOf(child));
  });
  return boxes;
}

/** A header that follows the scrolling has no place among the rows. */
function isRow(box: Box): boolean {
  if (heightOf(box) <= 0 || presenceOf(box.element) !== 'shown') return false;
  return !/sticky|fixed/.test(getComputedStyle(box.element).position);
}

/** The rows that some elements draw, from top to bottom, without the empty boxes that stand for those not drawn. */
export function linesIn(holders: Element[], to?: Sideways): Line[] {
  const boxes = holders
    .flatMap(boxesIn)
    .map((box) => turned(box, to))
    .filter(isRow);
  const filled = new Set(boxes.filter(({ element }) => isFilled(element)));
  const usual = median([...filled].map(heightOf));
  const rows = boxes.filter((box) => filled.has(box) || heightOf(box) < usual * 1.5).sort((a, b) => a.top - b.top);
  const groups: Box[][] = [];
  for (const box of rows) {
    const group = groups.at(-1);
    if (group?.[0] && box.top - group[0].top <= SAME_LINE) group.push(box);
    else groups.push([box]);
  }
  const hasContent = (group: Box[]): boolean => group.some((box) => filled.has(box));
  return groups.slice(Math.max(0, groups.findIndex(hasContent)), groups.findLastIndex(hasContent) + 1).map((group) => ({
    top: Math.min(...group.map(({ top }) => top)),
    bottom: Math.max(...group.map(({ bottom }) => bottom)),
    parts: group.sort((a, b) => a.left - b.left).map(({ element }) => element),
  }));
}

/** Whether no more than a margin lies between two rows. */
export function adjoins(above: Stretch, below: Stretch): boolean {
  return below.top - above.bottom <= Math.max(WIDEST_MARGIN, heightOf(above) / 2);
}

/** The most rows that follow one another. A grid keeps its focused row drawn, however far away that is. */
export function longestRun(lines: Line[]): Line[] {
  const runs: Line[][] = [];
  for (const [place, line] of lines.entries()) {
    const above = lines[place - 1];
    if (above && adjoins(above, line)) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), []);
}

/** From the first row's top to the last one's bottom. */
export function spanOf(lines: Stretch[]): Stretch {
  return { top: lines[0]?.top ?? 0, bottom: lines.at(-1)?.bottom ?? 0 };
}

/** The room that one row takes on average, with its margin. */
export function pitchOf(lines: Stretch[]): number {
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last) return 0;
  return first === last ? heightOf(first) : (last.top - first.top) / (lines.length - 1);
}
