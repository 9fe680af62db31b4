import { type Box, boxesIn, heightOf, isFilled, type Stretch } from './lines.ts';
import { nodesIn } from './survey.ts';
import { isListenedTo, observedElements } from './watched.ts';

const FEWEST_SLOTS = 4;
const SMALLEST_SLOT = 12;

/** The boxes that a list keeps for its rows, one for each, and fills only near the view. */
export interface Slots {
  empty: Box[];
  filled: Box[];
}

/** The children of an element that are of the same kind as most of its empty ones. */
export function slotsIn(holder: Element): Slots {
  const boxes = boxesIn(holder).filter((box) => heightOf(box) >= SMALLEST_SLOT);
  const blank = new Set(boxes.filter(({ element }) => !isFilled(element)));
  const tag = [...blank][blank.size >> 1]?.element.localName;
  const alike = boxes.filter(({ element }) => element.localName === tag);
  return { empty: alike.filter((box) => blank.has(box)), filled: alike.filter((box) => !blank.has(box)) };
}

/** Tells slots from spacers and pictures: the page watches for them, and none of them is empty while in view. */
export function hasSlots(holder: Element, pane: Element, view: Stretch): boolean {
  if (holder.childElementCount < FEWEST_SLOTS && !holder.shadowRoot) return false;
  const { empty, filled } = slotsIn(holder);
  const nodes = nodesIn(holder).filter((node) => node instanceof Element || (node instanceof Text && node.data.trim()));
  const areMost = empty.length >= FEWEST_SLOTS && empty.length + filled.length > nodes.length * 0.7;
  if (!areMost || nodes.some((node) => node instanceof Text)) return false;
  // Most pages wait until a good part of an element is in view.
  const margin = heightOf(view) / 4;
  const isInView = ({ top, bottom }: Stretch): boolean => bottom > view.top + margin && top < view.bottom - margin;
  if (empty.some(isInView)) return false;
  // Spacers and pictures lie among the text, whereas what is drawn of a list is in one piece.
  const [from, to] = [filled[1]?.top ?? 0, filled.at(-2)?.top ?? 0];
  if (filled.length > 2 && empty.filter(({ top }) => top > from && top < to).length > filled.length / 4) return false;
  const observed = new Set<Element | null>(observedElements());
  const watched = empty.filter(({ element }) => observed.has(element) || observed.has(element.firstElementChild));
  if (watched.length > empty.length / 2) return true;
  return filled.length >= FEWEST_SLOTS && filled.some(isInView) && isListenedTo(pane);
}
