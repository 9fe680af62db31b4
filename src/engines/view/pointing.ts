import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { Frame, Point } from '../chromium/frame.ts';
import type { ClickOptions } from '../chromium/mouse.ts';
import type { AimPurpose } from './page/aiming.ts';
import type { Direction } from './page/scrolling.ts';
import { framesAround, inPage, ownerIdOf } from './page-calls.ts';
import type { StepTarget } from './refs.ts';
import type { StepContext } from './step-context.ts';
import { beginScroll } from './whole-page.ts';

const PRESS_ATTEMPTS = 5;
const MOVING_PAGE_MS = 100;
const DIRECTIONS: Direction[] = ['up', 'down', 'left', 'right', 'top', 'bottom'];
const PRESSED = /link|button|tab|option|item|clickable/;
const CHECKED = /checkbox|radio|switch/;

/** A point of the tab's viewport that reaches the element, checked in each frame on the way. */
async function aim(context: StepContext, { frame, address }: StepTarget, purpose: AimPurpose): Promise<Point> {
  let point = await context.ask(() => frame.call(inPage, 'aim', address, purpose));
  for (const child of framesAround(frame)) {
    const { parent } = child;
    if (parent)
      point = await context.ask(async () => parent.call(inPage, 'aimThrough', await ownerIdOf(child), point, purpose));
  }
  return point;
}

/** A press that opened a dialog or another page has landed. */
async function pressMissed(frame: Frame): Promise<boolean> {
  return frame.call(inPage, 'pressMissed').catch((error) => {
    if (error instanceof KeyporterError && error.code === 'action_failed') return false;
    throw error;
  });
}

/** Clicks an element. It aims again only after a press that the page never saw, so nothing happens twice. */
export async function clickOn(context: StepContext, target: StepTarget, options?: ClickOptions): Promise<void> {
  const frames = framesAround(target.frame);
  for (let attempt = 0; attempt < PRESS_ATTEMPTS; attempt++) {
    await context.tab.mouse.click(await aim(context, target, 'press'), options);
    if (!(await Promise.all(frames.map(pressMissed))).includes(true)) return;
    await context.pause(MOVING_PAGE_MS);
  }
  throw actionFailed('The element kept moving from under the pointer, so nothing was clicked. Wait, then try again.');
}

/** Where the grant allows no input, a link is followed by its address, so that none of the page's handlers runs. */
export async function click(context: StepContext, { action, ref, modifiers }: Step): Promise<void> {
  const target = await context.target(ref, PRESSED);
  const refusal = context.options.permit({ kind: 'interact' });
  const button = action === 'rightclick' ? 'right' : 'left';
  if (!refusal) return clickOn(context, target, { button, count: action === 'dblclick' ? 2 : 1, modifiers });
  const { href } = await context.inspect(target);
  if (!href) throw refusal;
  const url = new URL(href);
  const linkRefusal = context.options.permit({ kind: 'follow', url });
  if (linkRefusal) throw linkRefusal;
  await context.tab.goto(url);
}

export async function check(context: StepContext, { action, ref }: Step): Promise<void> {
  const target = await context.target(ref, CHECKED);
  const { checked, isRadio } = await context.inspect(target);
  if (checked === undefined) throw actionFailed('The element is no checkbox, radio button or switch. Use click.');
  if (checked === (action === 'check')) return;
  if (checked && isRadio) throw actionFailed('A radio button cannot be unchecked. Check another one.');
  await clickOn(context, target);
}

export async function hover(context: StepContext, { ref }: Step): Promise<void> {
  await context.tab.mouse.move(await aim(context, await context.target(ref), 'point'));
}

export async function drag(context: StepContext, { ref, text }: Step): Promise<void> {
  const [source, destination] = [await context.target(ref), await context.target(text)];
  await source.frame.call(inPage, 'clearSelection');
  // Aiming at one end may scroll the other away, so both are aimed at until they hold still.
  let to = await aim(context, destination, 'point');
  for (let attempt = 0; attempt < 2; attempt++) {
    const [from, before] = [await aim(context, source, 'point'), to];
    to = await aim(context, destination, 'point');
    const again = await aim(context, source, 'point');
    if (again.y === from.y && again.x === from.x && to.y === before.y) return context.tab.mouse.drag(from, to);
  }
  throw actionFailed('Both ends of a drag must fit on the screen together. Drag in shorter steps.');
}

export async function scroll(context: StepContext, { ref, text }: Step): Promise<void> {
  const target = ref ? await context.target(ref) : undefined;
  beginScroll(context.tab);
  if (target && !text) return context.ask(() => target.frame.call(inPage, 'scrollTo', target.address));
  const direction = DIRECTIONS.find((each) => each === (text?.trim().toLowerCase() || 'bottom'));
  if (!direction) throw new KeyporterError('invalid_request', `Scroll takes one of ${DIRECTIONS.join(', ')}.`);
  const moved = target
    ? await context.ask(() => target.frame.call(inPage, 'scrollAround', target.address, direction))
    : await context.tab.mainFrame.call(inPage, 'scrollPage', direction);
  if (!moved) context.notes.add('It scrolls no further that way.');
}
