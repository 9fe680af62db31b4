import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Frame, Point } from '../chromium/frame.ts';
import type { Purpose } from './page/main.ts';
import type { Direction } from './page/scrolling.ts';
import { inPage, slotOf } from './page-calls.ts';
import type { Target } from './refs.ts';
import type { Stage } from './stage.ts';

const PRESS_ATTEMPTS = 5;
const MOVING_PAGE_MS = 100;
const DIRECTIONS: Direction[] = ['up', 'down', 'left', 'right', 'top', 'bottom'];
const PRESSED = /link|button|tab|option|item|clickable/;
const CHECKED = /checkbox|radio|switch/;

function withAncestors(frame: Frame): Frame[] {
  return frame.parent ? [frame, ...withAncestors(frame.parent)] : [frame];
}

/** A point of the tab's viewport that reaches the element, checked in each frame on the way. */
async function aim(stage: Stage, { frame, address }: Target, purpose: Purpose): Promise<Point> {
  let point = await stage.ask(() => frame.call(inPage, 'aim', address, purpose));
  for (const child of withAncestors(frame)) {
    const { parent } = child;
    if (parent)
      point = await stage.ask(async () => parent.call(inPage, 'aimThrough', await slotOf(child), point, purpose));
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
export async function clickOn(stage: Stage, target: Target, count = 1): Promise<void> {
  const frames = withAncestors(target.frame);
  for (let attempt = 0; attempt < PRESS_ATTEMPTS; attempt++) {
    await stage.tab.input.click(await aim(stage, target, 'press'), { count });
    if (!(await Promise.all(frames.map(pressMissed))).includes(true)) return;
    await stage.pause(MOVING_PAGE_MS);
  }
  throw new KeyporterError(
    'action_failed',
    'The element kept moving from under the pointer, so nothing was clicked. Wait, then try again.',
  );
}

/** Where the grant allows no input, a link is followed by its address, so that none of the page's handlers runs. */
export async function click(stage: Stage, { action, ref }: Step): Promise<void> {
  const target = await stage.target(ref, PRESSED);
  const refusal = stage.parts.permit({ kind: 'interact' });
  if (!refusal) return clickOn(stage, target, action === 'dblclick' ? 2 : 1);
  const { href } = await stage.inspect(target);
  if (!href) throw refusal;
  const url = new URL(href);
  const linkRefusal = stage.parts.permit({ kind: 'follow', url });
  if (linkRefusal) throw linkRefusal;
  await stage.tab.goto(url);
}

export async function check(stage: Stage, { action, ref }: Step): Promise<void> {
  const target = await stage.target(ref, CHECKED);
  const { checked, isRadio } = await stage.inspect(target);
  if (checked === undefined)
    throw new KeyporterError('action_failed', 'The element is no checkbox, radio button or switch. Use click.');
  if (checked === (action === 'check')) return;
  if (checked && isRadio)
    throw new KeyporterError('action_failed', 'A radio button cannot be unchecked. Check another one.');
  await clickOn(stage, target);
}

export async function hover(stage: Stage, { ref }: Step): Promise<void> {
  await stage.tab.input.move(await aim(stage, await stage.target(ref), 'point'));
}

export async function drag(stage: Stage, { ref, text }: Step): Promise<void> {
  const [source, destination] = [await stage.target(ref), await stage.target(text)];
  await source.frame.call(inPage, 'clearSelection');
  // Aiming at one end may scroll the other away, so both are aimed at until they hold still.
  let to = await aim(stage, destination, 'point');
  for (let attempt = 0; attempt < 2; attempt++) {
    const [from, before] = [await aim(stage, source, 'point'), to];
    to = await aim(stage, destination, 'point');
    const again = await aim(stage, source, 'point');
    if (again.y === from.y && again.x === from.x && to.y === before.y) return stage.tab.input.drag(from, to);
  }
  throw new KeyporterError(
    'action_failed',
    'Both ends of a drag must fit on the screen together. Drag in shorter steps.',
  );
}

export async function scroll(stage: Stage, { ref, text }: Step): Promise<void> {
  const target = ref ? await stage.target(ref) : undefined;
  if (target && !text) return stage.ask(() => target.frame.call(inPage, 'scrollTo', target.address));
  const direction = DIRECTIONS.find((each) => each === (text?.trim().toLowerCase() || 'bottom'));
  if (!direction) throw new KeyporterError('invalid_request', `Scroll takes one of ${DIRECTIONS.join(', ')}.`);
  const moved = target
    ? await stage.ask(() => target.frame.call(inPage, 'scrollAround', target.address, direction))
    : await stage.tab.mainFrame.call(inPage, 'scrollPage', direction);
  if (!moved) stage.notes.add('It scrolls no further that way.');
}
