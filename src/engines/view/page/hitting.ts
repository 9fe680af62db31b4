import type { Point } from '../../chromium/frame.ts';
import type { Piece } from '../../readable/pieces.ts';
import { isDisabled } from './controls.ts';
import { listDrawn, placeOfSource } from './cover.ts';
import { deepElementAt, deepParent, eachChild } from './deep.ts';
import { ownerIdOf } from './embedded.ts';
import { intoFrame } from './pointer.ts';
import { documentId, idOf } from './registry.ts';

/** What is at a point of a document. */
export interface Hit {
  document: string;
  /** The element and those around it, innermost first. A label is followed by its control. */
  ids: number[];
  /** Its tag and classes, which are all that tells the parts of a drawing apart. Not masked yet. */
  markup: string;
  isDrawing: boolean;
  isDisabled: boolean;
  /** Set if it is a frame. */
  within?: { ownerId: number; inner: Point };
}

function around(element: Element | null): Element[] {
  if (!element) return [];
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return [element, ...(control ? [control] : []), ...around(deepParent(element))];
}

export function hitAt(point: Point): Hit {
  const element = deepElementAt(point.x, point.y) ?? document.documentElement;
  const isFrame = element.matches('iframe, frame, object, embed');
  return {
    document: documentId,
    ids: around(element).map(idOf),
    markup: [element.localName, ...element.classList].join('.'),
    isDrawing: element instanceof SVGElement && element.classList.length > 0,
    isDisabled: isDisabled(element),
    ...(isFrame && { within: { ownerId: ownerIdOf(element), inner: intoFrame(element, point) } }),
  };
}

function lies({ x, y }: Point, on: Text): boolean {
  const range = document.createRange();
  range.selectNodeContents(on);
  return [...range.getClientRects()].some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
}

/** All of the document's text, and which piece of it is at a point. Nothing if no text is there. */
export function textAt(point: Point): { pieces: Piece[]; place: number } | undefined {
  const texts: Text[] = [];
  eachChild(deepElementAt(point.x, point.y) ?? document.documentElement, (child) => {
    if (child instanceof Text && lies(point, child)) texts.push(child);
  });
  return texts[0] && { pieces: listDrawn().pieces, place: placeOfSource(texts[0]) };
}
