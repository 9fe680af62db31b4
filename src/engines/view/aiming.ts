import type { Frame, Point } from '../chromium/frame.ts';
import { isObstacle } from './obstacles.ts';
import type { AimPurpose } from './page/aiming.ts';
import { framesAround, inPage, ownerIdOf } from './page-calls.ts';
import type { StepTarget } from './refs.ts';
import type { StepContext } from './step-context.ts';
import type { Obstacle } from './traits.ts';

/** A place for the pointer. */
export interface Spot {
  /** In the tab's viewport. */
  point: Point;
  /** The innermost frame there, and the same point in its viewport. */
  frame: Frame;
  inner: Point;
}

/** Takes a point of a frame out to the tab, and checks in each frame on the way that nothing covers it. */
async function outward(frame: Frame, inner: Point | Obstacle, purpose: AimPurpose): Promise<Spot | Obstacle> {
  if (isObstacle(inner)) return inner;
  let point = inner;
  for (const child of framesAround(frame)) {
    const outer = await child.parent?.call(inPage, 'aimThrough', await ownerIdOf(child), point, purpose);
    if (isObstacle(outer)) return outer;
    point = outer ?? point;
  }
  return { point, frame, inner };
}

/** A menu's item or a row's button may show only while the pointer is on what holds it. */
async function hoverHolder(context: StepContext, { frame, address }: StepTarget): Promise<void> {
  const holder = await outward(frame, await frame.call(inPage, 'aimAtHolder', address), 'point');
  if (!isObstacle(holder)) await context.tab.mouse.move(holder.point);
}

/** A spot that reaches the element, which is scrolled to if need be. */
export function aim(context: StepContext, target: StepTarget, purpose: 'press' | 'point'): Promise<Spot> {
  const { frame, address } = target;
  return context.ask(async () => {
    const inner = await frame.call(inPage, 'aim', address, purpose);
    if (isObstacle(inner) && inner.problem === 'hidden') await hoverHolder(context, target);
    return outward(frame, inner, purpose);
  });
}

/** The same with nothing scrolled. It gives nothing if the element is out of view. */
export async function aimInView({ frame, address }: StepTarget): Promise<Spot | undefined> {
  const spot = await outward(frame, await frame.call(inPage, 'aim', address, 'look'), 'look');
  return isObstacle(spot) ? undefined : spot;
}
