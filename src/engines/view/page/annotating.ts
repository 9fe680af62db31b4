import { type Box, type Marked, meets, overlap, surrounds } from '../boxes.ts';
import type { ElementAddress } from '../outline.ts';
import { addressed } from './addressed.ts';
import { deepElementAt } from './deep.ts';
import { ownerById } from './embedded.ts';
import { aimInView, painted, surfacesOf, throughFrame } from './pointer.ts';
import { elementAt } from './registry.ts';

const TAG = { height: 13, padding: 2, font: 'bold 11px sans-serif' };
/** Neighbours differ, so that a tag can be matched with its outline. All carry white text. */
const COLOURS = ['#c4001d', '#0047c2', '#00702f', '#7a1fa2', '#a34700', '#006b75'];

function boxOf(element: Element): Box {
  const boxes = surfacesOf(element).map((surface) => surface.getBoundingClientRect());
  const range = document.createRange();
  range.selectNodeContents(element);
  const { left, top, right, bottom } = boxes.find((box) => box.width > 1) ?? range.getBoundingClientRect();
  return { left, top, right, bottom };
}

function markOf(element: Element, ref: string): Marked[] {
  const point = aimInView(element);
  return point ? [{ ref, point, box: boxOf(element) }] : [];
}

/** Those of the elements that are in view and not covered. */
export function marksOf(elements: [ref: string, address: ElementAddress][]): Marked[] {
  return elements.flatMap(([ref, address]) => {
    const element = elementAt(address);
    return element ? markOf(element, ref) : [];
  });
}

/** What the panes around an element leave of it. A frame that is out of view is never asked, hence the timer. */
function unclipped(element: Element, whole: Box): Promise<Box> {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(
      ([entry]) => {
        observer.disconnect();
        resolve(entry?.intersectionRect.width ? overlap(whole, entry.intersectionRect) : whole);
      },
      { root: document },
    );
    observer.observe(element);
    void painted().then(() => resolve(whole));
  });
}

/** Brings as much of an element into view as fits, and gives the box of that. */
export const showWhole = addressed(
  async (element, block: ScrollLogicalPosition): Promise<{ box: Box; isCut: boolean }> => {
    element.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    const whole = boxOf(element);
    const box = await unclipped(element, whole);
    return {
      box,
      isCut: whole.right - whole.left + whole.bottom - whole.top - (box.right - box.left + box.bottom - box.top) > 2,
    };
  },
);

/** Turns the marks of a frame into those of this document. */
export function marksThrough(ownerId: number, marks: Marked[]): Marked[] {
  const owner = ownerById(ownerId);
  if (!owner) return [];
  return marks.flatMap(({ ref, box, point: inner }) => {
    const point = throughFrame(owner, inner);
    if (deepElementAt(point.x, point.y) !== owner) return [];
    const start = throughFrame(owner, { x: box.left, y: box.top });
    const end = throughFrame(owner, { x: box.right, y: box.bottom });
    const outer = { left: start.x, top: start.y, right: end.x, bottom: end.y };
    return { ref, point, box: overlap(outer, owner.getBoundingClientRect()) };
  });
}

/** At a corner of its box: the first where it hides no other tag, and if possible nothing of another control. */
function placeTag(box: Box, width: number, area: Box, tags: Box[], marks: Marked[]): Box {
  const { height } = TAG;
  const corners = [
    [box.left, box.top - height],
    [box.left - width, box.top],
    [box.right, box.top],
    [box.left, box.bottom],
    [box.right - width, box.top],
    [box.left, box.top],
    [box.left, box.bottom - height],
  ] as const;
  const places = corners.map(([x, y]) => {
    const left = Math.max(area.left, Math.min(x, area.right - width));
    const top = Math.max(area.top, Math.min(y, area.bottom - height));
    return { left, top, right: left + width, bottom: top + height };
  });
  const free = places.filter((place) => !tags.some((tag) => meets(tag, place)));
  const others = marks.filter((mark) => !surrounds(mark.box, box));
  return free.find((place) => !others.some((mark) => meets(mark.box, place))) ?? free.at(-1) ?? (places[0] as Box);
}

function drawMarks(pen: OffscreenCanvasRenderingContext2D, area: Box, marks: Marked[]): void {
  const colourAt = (place: number): string => COLOURS[place % COLOURS.length] as string;
  for (const [place, { box }] of marks.entries()) {
    pen.strokeStyle = colourAt(place);
    pen.strokeRect(box.left + 0.5, box.top + 0.5, box.right - box.left - 1, box.bottom - box.top - 1);
  }
  pen.font = TAG.font;
  pen.textBaseline = 'middle';
  const tags: Box[] = [];
  for (const [place, { ref, box }] of marks.entries()) {
    const width = Math.ceil(pen.measureText(ref).width) + 2 * TAG.padding;
    const tag = placeTag(overlap(box, area), width, area, tags, marks.toSpliced(place, 1));
    tags.push(tag);
    pen.fillStyle = colourAt(place);
    pen.fillRect(tag.left, tag.top, width, TAG.height);
    pen.fillStyle = '#fff';
    pen.fillText(ref, tag.left + TAG.padding, tag.top + TAG.height / 2 + 1);
  }
}

/** Cuts an area out of a finished PNG and draws marks on it. The page is not touched, so it has nothing to react to. */
export async function annotate(png: string, area: Box, marks: Marked[]): Promise<string> {
  const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(area.right - area.left, area.bottom - area.top);
  const pen = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  pen.translate(-area.left, -area.top);
  pen.drawImage(picture, 0, 0);
  drawMarks(pen, area, marks);
  const result = new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
  return btoa(Array.from(result, (byte) => String.fromCharCode(byte)).join(''));
}
