import type { Point } from '../../chromium/frame.ts';
import type { Obstacle } from '../traits.ts';
import { addressed, STALE } from './addressed.ts';
import { ownerById } from './embedded.ts';
import { aimAt, aimInto, expectPress, painted } from './pointer.ts';
import { isInMovingList } from './row-places.ts';
import { type Direction, scrollPane } from './scrolling.ts';

/** What the pointer is aimed for. Only a press needs the element to be enabled. */
export type AimPurpose = 'press' | 'point';

const HIDDEN: Obstacle = { problem: 'hidden' };

export const aim = addressed((element, purpose: AimPurpose) => {
  // Aiming would scroll it again.
  if (isInMovingList(element)) return HIDDEN;
  const point = aimAt(element, purpose === 'press');
  if (purpose === 'press' && !('problem' in point)) expectPress(element);
  return point;
});

export async function aimThrough(ownerId: number, inner: Point, purpose: AimPurpose): Promise<Point | Obstacle> {
  const owner = ownerById(ownerId);
  if (!owner) return STALE;
  const point = await aimInto(owner, inner);
  if (purpose === 'press' && !('problem' in point)) expectPress(owner);
  return point;
}

/** Dragging selected text would carry a part of a secret into a field, where it is no longer recognised. */
export function clearSelection(): void {
  getSelection()?.removeAllRanges();
}

/** A page learns of scrolling, and asks for more rows, only when it is next drawn. */
export async function scrollPage(direction: Direction, inside?: Element): Promise<boolean> {
  const moved = scrollPane(direction, inside);
  await painted();
  return moved;
}

export const scrollAround = addressed((element, direction: Direction) => scrollPage(direction, element));

export const scrollTo = addressed((element) => {
  element.scrollIntoView({ block: 'center', behavior: 'instant' });
  return painted();
});

export { pressMissed } from './pointer.ts';
