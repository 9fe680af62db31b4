import type { Point } from '../chromium/frame.ts';

/** A rectangle of a viewport. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** An element in a picture: its box, and a point of it that nothing covers. */
export interface Marked {
  ref: string;
  box: Box;
  point: Point;
}

/** The part of one box that is in another. */
export function overlap(one: Box, other: Box): Box {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

export function meets(one: Box, other: Box): boolean {
  const { left, top, right, bottom } = overlap(one, other);
  return left < right && top < bottom;
}

export function surrounds(outer: Box, { left, top, right, bottom }: Box): boolean {
  return outer.left <= left && outer.top <= top && outer.right >= right && outer.bottom >= bottom;
}
