import { deepElementAt } from '../../view/page/deep.ts';
import type { Expected, Press } from '../view.ts';
import { lineage } from './describe.ts';
import { controlAt, documentId, formAs } from './survey.ts';
import { nextTask } from './wake.ts';

const ENABLE = { tries: 40, everyMs: 25 };

/** Aims at the form's button once the page has enabled it. Undefined if the form has changed. */
export async function aimAtSubmit(expected: Expected): Promise<Press | undefined> {
  let form = formAs(expected);
  for (let tries = 0; form?.submit?.matches(':disabled,[aria-disabled=true]') && tries < ENABLE.tries; tries++) {
    form.anchor.blur();
    await nextTask(ENABLE.everyMs);
    form = formAs(expected);
  }
  if (!form?.submit || form.submit.matches(':disabled')) return aimAtField(expected);
  // Leaving a field can show a hint that moves the button, so that comes before aiming.
  form.anchor.blur();
  return aimAt(form.submit);
}

/** Puts the focus in the form's last field, for Enter. */
export function aimAtField(expected: Expected): Press | undefined {
  const field = formAs(expected)?.anchor;
  field?.focus();
  return field && 'enter';
}

export function aimAtControl(ofDocument: number, id: number): Press | undefined {
  const control = ofDocument === documentId ? controlAt(id) : undefined;
  return control?.isConnected ? aimAt(control) : undefined;
}

/** Gives the point for a real click. Where the mouse cannot reach the element, it is clicked from here. */
function aimAt(element: Element): Press {
  if (window === top) {
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const box = element.getBoundingClientRect();
    const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const hit = deepElementAt(point.x, point.y);
    if (hit && lineage(hit).includes(element) && !isMoving(element)) return point;
  }
  clickFromHere(element);
  return 'done';
}

export function clickFromHere(element: Element): void {
  const how = { bubbles: true, composed: true, cancelable: true, view: window };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    element.dispatchEvent(type.startsWith('mouse') ? new MouseEvent(type, how) : new PointerEvent(type, how));
  }
}

function isMoving(element: Element): boolean {
  return lineage(element)
    .slice(1)
    .some((above) => above.getAnimations().length > 0);
}
