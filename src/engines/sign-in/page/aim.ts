import { deepElementAt } from '../../view/page/deep.ts';
import type { Expected, Press } from '../view.ts';
import { lineage } from './describe.ts';
import { clickFromHere, pick } from './gestures.ts';
import { buttonFor } from './options.ts';
import { scanPage } from './scan.ts';
import { controlAt, documentId, formAs } from './survey.ts';
import { nextTask } from './wake.ts';

const DISABLED = ':disabled,[aria-disabled=true]';
const ENABLE = { tries: 40, everyMs: 25 };

/** Aims at the form's button once the page has enabled it. Undefined if the form has changed. */
export async function aimAtSubmit(expected: Expected): Promise<Press | undefined> {
  let form = formAs(expected);
  for (let tries = 0; form?.submit?.matches(DISABLED) && tries < ENABLE.tries; tries++) {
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

export async function aimAtControl(ofDocument: number, id: number): Promise<Press | undefined> {
  const control = ofDocument === documentId ? controlAt(id) : undefined;
  if (!control?.element.isConnected) return undefined;
  return control.isOption ? aimPastOption(control.element as HTMLElement) : aimAt(control.element);
}

/** Chooses an option, and aims at its button unless the choice has taken the page on. */
async function aimPastOption(option: HTMLElement): Promise<Press> {
  let isLeaving = false;
  addEventListener('beforeunload', () => {
    isLeaving = true;
  });
  const chosen = buttonFor(option, scanPage());
  await pick(option);
  for (let tries = 0; !isLeaving && tries < ENABLE.tries; tries++) {
    const button = option.isConnected ? buttonFor(option, scanPage()) : chosen?.isConnected && chosen;
    if (!button) break;
    if (!button.matches(DISABLED)) return aimAt(button);
    await nextTask(ENABLE.everyMs);
  }
  return 'done';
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

function isMoving(element: Element): boolean {
  return lineage(element)
    .slice(1)
    .some((above) => above.getAnimations().length > 0);
}
