import { deepElementAt } from '../../view/page/deep.ts';
import type { Press } from '../view.ts';
import { lineage } from './describe.ts';

/** Gives the point for a real click. Where the mouse cannot reach the element, it is clicked from here. */
export function aimAt(element: Element): Press {
  if (window === top) {
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const box = element.getBoundingClientRect();
    const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const hit = deepElementAt(point.x, point.y);
    if (hit && lineage(hit).includes(element) && !isMoving(element)) return point;
  }
  const how = { bubbles: true, composed: true, cancelable: true, view: window };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    element.dispatchEvent(type.startsWith('mouse') ? new MouseEvent(type, how) : new PointerEvent(type, how));
  }
  return 'done';
}

function isMoving(element: Element): boolean {
  return lineage(element)
    .slice(1)
    .some((above) => above.getAnimations().length > 0);
}
