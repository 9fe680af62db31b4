import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import type { ClickOptions } from '../chromium/mouse.ts';
import { aim, type Spot } from './aiming.ts';
import { notePress } from './gestures.ts';
import { explain } from './obstacles.ts';
import type { PressOutcome } from './page/pointer.ts';
import { framesAround, inPage, unlessFrameFails } from './page-calls.ts';
import { pointAt } from './points.ts';
import type { StepTarget } from './refs.ts';
import { apartFromSecrets, keepCaretFromSecret, refuseCaretInSecret } from './secret-selection.ts';
import type { StepContext } from './step-context.ts';

const PRESS_ATTEMPTS = 5;
const MOVING_PAGE_MS = 100;
const PRESSED = /link|button|tab|option|item|clickable/;
const CHECKED = /checkbox|radio|switch/;

/** A press that opened a dialog or another page has landed. */
async function endPress(frame: Frame): Promise<PressOutcome> {
  return frame.call(inPage, 'endPress').catch((error) => {
    if (error instanceof KeyporterError && error.code === 'action_failed') return 'landed';
    throw error;
  });
}

/** Any click but a plain one may select text, or open a menu that works on the word under it. */
async function pressAt(context: StepContext, spot: Spot, options: ClickOptions): Promise<void> {
  const { button = 'left', count = 1, modifiers = [] } = options;
  await notePress(context, spot);
  const press = (): Promise<void> => context.tab.mouse.click(spot.point, options);
  if (button === 'left' && count === 1 && modifiers.length === 0) return press();
  return apartFromSecrets(context, spot, { through: [], extends: modifiers.includes('Shift') }, press);
}

/** Clicks an element. It aims again only after a press that the page never saw, so nothing happens twice. */
export async function clickOn(context: StepContext, target: StepTarget, options: ClickOptions = {}): Promise<void> {
  const frames = framesAround(target.frame);
  for (let attempt = 0; attempt < PRESS_ATTEMPTS; attempt++) {
    const spot = await aim(context, target, 'press');
    await pressAt(context, spot, options).catch(async (error) => {
      await Promise.all(frames.map(endPress));
      throw error;
    });
    const outcomes = await Promise.all(frames.map(endPress));
    if (outcomes.includes('in text')) await keepCaretFromSecret(context, target.frame);
    if (!outcomes.includes('missed')) return;
    await context.pause(MOVING_PAGE_MS);
  }
  throw actionFailed('The element kept moving from under the pointer, so nothing was clicked. Wait, then try again.');
}

export async function click(context: StepContext, step: Step): Promise<void> {
  const { action, ref, at, modifiers } = step;
  const button = action === 'rightclick' ? 'right' : 'left';
  const options: ClickOptions = { button, count: action === 'dblclick' ? 2 : 1, modifiers };
  if (!at) return clickOn(context, await context.target(ref, PRESSED), options);
  const pointed = await pointAt(context, at);
  if (pointed.isDisabled) throw explain({ problem: 'disabled' }, context.options.redactor);
  await refuseCaretInSecret(context, pointed);
  await pressAt(context, pointed, options);
}

export async function check(context: StepContext, { action, ref, modifiers }: Step): Promise<void> {
  const target = await context.target(ref, CHECKED);
  const { checked, isRadio } = await context.inspect(target);
  const wanted = action === 'check';
  if (checked === undefined) throw actionFailed('The element is no checkbox, radio button or switch. Use click.');
  if (checked === wanted) return;
  if (checked && isRadio) throw actionFailed('A radio button cannot be unchecked. Check another one.');
  await clickOn(context, target, { modifiers });
  // A page may set the box only when its server agrees, or take it back. One that is gone or asks first tells nothing.
  await context.settle().catch(() => undefined);
  await context.ensureSent();
  if ((await unlessFrameFails(target.frame.call(inPage, 'isPressedChecked'))) !== checked) return;
  throw actionFailed(`It was clicked, and is still ${checked ? '' : 'not '}checked. See what the page says.`);
}

export async function hover(context: StepContext, { ref, at, modifiers }: Step): Promise<void> {
  if (at) return void (await pointAt(context, at, modifiers));
  const { point } = await aim(context, await context.target(ref), 'point');
  await context.tab.mouse.move(point, modifiers);
}
