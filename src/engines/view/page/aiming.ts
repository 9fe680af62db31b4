import type { Point } from '../../chromium/frame.ts';
import type { Obstacle } from '../traits.ts';
import { addressed, STALE } from './addressed.ts';
import { ownerById } from './embedded.ts';
import { aimAround, aimAt, aimAtAnyPart, aimInto, expectPress, painted } from './pointer.ts';
import { isInMovingList } from './row-places.ts';
import { type Direction, paneAround, scrollPane } from './scrolling.ts';

/** What the pointer is aimed for. Only a press needs the element to be enabled, and a look scrolls nothing. */
export type AimPurpose = 'press' | 'point' | 'look';

const HIDDEN: Obstacle = { problem: 'hidden' };

export const aim = addressed((element, purpose: AimPurpose) => {
  // Aiming would scroll it again.
  if (isInMovingList(element)) return HIDDEN;
  if (purpose === 'look') return aimAtAnyPart(element) ?? HIDDEN;
  const point = aimAt(element, purpose === 'press');
  if (purpose === 'press' && !('problem' in point)) expectPress(element);
  return point;
});

export const aimAtHolder = addressed((element) => (isInMovingList(element) ? HIDDEN : (aimAround(element) ?? HIDDEN)));

export async function aimThrough(ownerId: number, inner: Point, purpose: AimPurpose): Promise<Point | Obstacle> {
  const owner = ownerById(ownerId);
  if (!owner) return STALE;
  const point = await aimInto(owner, inner, purpose !== 'look');
  if (purpose === 'press' && !('problem' in point)) expectPress(owner);
  return point;
}

/** A page learns of scrolling, and asks for more rows, only when it is next drawn. */
export async function scrollPage(direction: Direction, px?: number, inside?: Element): Promise<boolean> {
  const moved = scrollPane(direction, px, inside);
  await painted();
  return moved;
}

export const scrollAround = addressed((element, direction: Direction, px?: number) =>
  scrollPage(direction, px, element),
);

/** Whether something smaller than the page scrolls around an element. */
export const isInPane = addressed((element, direction: Direction) => {
  const pane = paneAround(element, direction);
  return pane !== null && pane !== document.scrollingElement;
});

export const scrollTo = addressed((element) => {
  element.scrollIntoView({ block: 'center', behavior: 'instant' });
  return painted();
});

export { isWatchedShown, watchElement } from './awaiting.ts';
export { dropTook, watchDrop } from './dropping.ts';
export { hitAt, textAt } from './hitting.ts';
export { endPress, isPressedChecked, painted } from './pointer.ts';
export { clearSelection, endSelectionGuard, guardSelection, isInBox, isInSecretBox } from './secret-selection.ts';
export { strideAt, watchWheel, wheelEffect } from './wheel.ts';
