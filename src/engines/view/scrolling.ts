import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Modifier } from '../chromium/keys.ts';
import { aim, aimInView, type Spot } from './aiming.ts';
import type { Direction } from './page/scrolling.ts';
import type { WheelEffect } from './page/wheel.ts';
import { framesAround, inPage, unlessFrameFails } from './page-calls.ts';
import { pointAt } from './points.ts';
import type { StepTarget } from './refs.ts';
import type { StepContext } from './step-context.ts';
import { beginScroll } from './whole-page.ts';

const HEADINGS: Record<Direction, [x: number, y: number]> = {
  up: [0, -1],
  down: [0, 1],
  left: [-1, 0],
  right: [1, 0],
  top: [0, -1],
  bottom: [0, 1],
};
const NOTCH_PX = 100;
/** For a page that reads the wheel itself. More would zoom a map out of all recognition. */
const USUAL_PX = 3 * NOTCH_PX;
const FARTHEST_PX = 10_000;
/** Such a page does not say where its end is, so the wheel is turned for as long as that changes something. */
const TURNS_TO_AN_END = 20;

interface Turn {
  direction: Direction;
  px: number | undefined;
  modifiers: Modifier[] | undefined;
}

function turnOf({ text, at, modifiers }: Step): Turn {
  const words = text?.trim().toLowerCase() || (at ? 'down' : 'bottom');
  const [, end, way, px] = /^(?:(top|bottom)|(up|down|left|right)(?: +([1-9]\d*) *(?:px)?)?)$/.exec(words) ?? [];
  const direction = (end ?? way) as Direction | undefined;
  if (direction && Number(px ?? 0) <= FARTHEST_PX) return { direction, px: px ? Number(px) : undefined, modifiers };
  throw new KeyporterError(
    'invalid_request',
    `Scroll takes top, bottom, or one of up, down, left and right with up to ${FARTHEST_PX} pixels, as in "down 200".`,
  );
}

/** Turns the real wheel, and tells whether the page answered. The first notch shows who scrolls: the page or the browser. */
async function turnWheel(context: StepContext, spot: Spot, { direction, px, modifiers }: Turn): Promise<boolean> {
  const { point, frame, inner } = spot;
  const [x, y] = HEADINGS[direction];
  const turn = async (by: number, times = 1): Promise<WheelEffect> => {
    const frames = framesAround(frame);
    await Promise.all(frames.map((each) => each.call(inPage, 'watchWheel', each === frame ? inner : undefined)));
    await context.tab.mouse.wheel(point, { x: x * by, y: y * by }, modifiers, times);
    const effects = await Promise.all(frames.map((each) => unlessFrameFails(each.call(inPage, 'wheelEffect'))));
    const some = (key: keyof WheelEffect): boolean => effects.some((effect) => effect?.[key]);
    return { wasTaken: some('wasTaken'), hasChanged: some('hasChanged'), isOnCanvas: some('isOnCanvas') };
  };
  const stride = await frame.call(inPage, 'strideAt', inner, direction);
  const notch = Math.min(NOTCH_PX, px ?? stride ?? NOTCH_PX);
  const first = await turn(notch);
  if (stride !== undefined && !first.wasTaken) {
    if ((px ?? stride) > notch) await turn((px ?? stride) - notch);
  } else if (direction === 'top' || direction === 'bottom') {
    for (let count = 0; count < TURNS_TO_AN_END; count++)
      if (!(await turn(NOTCH_PX, FARTHEST_PX / NOTCH_PX)).hasChanged) return first.hasChanged || first.isOnCanvas;
    context.notes.add('It may go further that way. Scroll again to see.');
  } else {
    const left = (px ?? USUAL_PX) - notch;
    const notches = Math.ceil(left / NOTCH_PX);
    if (notches > 0) await turn(left / notches, notches);
  }
  return first.hasChanged || first.isOnCanvas;
}

/** An element in no pane of its own may be a map or an editor, which only the wheel moves. */
async function scrollAround(context: StepContext, target: StepTarget, turn: Turn): Promise<boolean> {
  const { frame, address } = target;
  if (turn.modifiers?.length) return turnWheel(context, await aim(context, target, 'point'), turn);
  const isInPane = await context.ask(() => frame.call(inPage, 'isInPane', address, turn.direction));
  const spot = isInPane ? undefined : await aimInView(target);
  if (spot && (await turnWheel(context, spot, turn))) return true;
  return context.ask(() => frame.call(inPage, 'scrollAround', address, turn.direction, turn.px));
}

async function move(context: StepContext, { at }: Step, target: StepTarget | undefined, turn: Turn): Promise<boolean> {
  if (at) return turnWheel(context, await pointAt(context, at), turn);
  if (target) return scrollAround(context, target, turn);
  if (turn.modifiers?.length) throw new KeyporterError('invalid_request', 'A scroll with modifiers needs ref or at.');
  return context.tab.mainFrame.call(inPage, 'scrollPage', turn.direction, turn.px);
}

export async function scroll(context: StepContext, step: Step): Promise<void> {
  const target = step.ref ? await context.target(step.ref) : undefined;
  beginScroll(context.tab);
  if (target && !step.text) return context.ask(() => target.frame.call(inPage, 'scrollTo', target.address));
  if (!(await move(context, step, target, turnOf(step)))) context.notes.add('It scrolls no further that way.');
}
