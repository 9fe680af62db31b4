import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { Point } from '../chromium/frame.ts';
import { between } from '../chromium/mouse.ts';
import { aim, aimInView, type Spot } from './aiming.ts';
import type { Sweep } from './page/secret-selection.ts';
import { inPage, unlessFrameFails } from './page-calls.ts';
import { lookAt, pointAt, pointOf } from './points.ts';
import type { StepTarget } from './refs.ts';
import { apartFromSecrets, refuseCaretInSecret } from './secret-selection.ts';
import type { StepContext } from './step-context.ts';

/** How many places along a drag are asked what text it would select. */
const SAMPLES = 24;

interface Ends {
  from: Spot;
  /** An element that does not fit on the screen with the start is scrolled to during the drag. */
  to: Spot | StepTarget;
}

async function betweenElements(context: StepContext, source: StepTarget, destination: StepTarget): Promise<Ends> {
  await aim(context, destination, 'point');
  const from = await aim(context, source, 'point');
  return { from, to: (await aimInView(destination)) ?? destination };
}

/** A point holds only for as long as nothing is scrolled. */
async function toPoint(context: StepContext, { ref, at }: Step, end: Point): Promise<Ends> {
  const from = at ? await pointAt(context, at) : await aimInView(await context.target(ref));
  if (from) return { from, to: await lookAt(context, end) };
  throw actionFailed('The element is covered or out of view. Scroll to it, and take a new screenshot for the point.');
}

async function endsOf(context: StepContext, step: Step): Promise<Ends> {
  const { ref, text, at, to } = step;
  if (!to === !text?.trim()) {
    throw new KeyporterError('invalid_request', 'Say where the drag ends: either a ref as text, or a point as to.');
  }
  if (to) return toPoint(context, step, pointOf(to));
  const destination = await context.target(text);
  if (!at) return betweenElements(context, await context.target(ref), destination);
  return { from: await pointAt(context, at), to: (await aimInView(destination)) ?? destination };
}

function sweepOf({ from, to }: Ends, { modifiers }: Step): Sweep {
  const isKnown = 'point' in to && to.frame === from.frame;
  const through = isKnown
    ? Array.from({ length: SAMPLES }, (_, step) => between(from.inner, to.inner, (step + 1) / SAMPLES))
    : undefined;
  return { through, extends: modifiers?.includes('Shift') ?? false };
}

/** A sortable list gives an item's place away only once the pointer is past its middle. */
function justPast(from: Point, middle: Point): Point {
  return { x: middle.x + Math.sign(middle.x - from.x), y: middle.y + Math.sign(middle.y - from.y) };
}

export async function drag(context: StepContext, step: Step): Promise<void> {
  const ends = await endsOf(context, step);
  const { from, to } = ends;
  const arriveAt = async (spot: Spot): Promise<Point> => {
    await refuseCaretInSecret(context, spot);
    await spot.frame.call(inPage, 'watchDrop');
    return step.to ? spot.point : justPast(from.point, spot.point);
  };
  const vet = (texts: string[]): void => {
    if (texts.some((text) => context.options.redactor.urlSpans(text).length > 0))
      throw actionFailed('What is dragged holds a secret, so it was not dropped.');
  };
  const end = 'point' in to ? await arriveAt(to) : async () => arriveAt(await aim(context, to, 'point'));
  // Over selected text, a press would take the text and not the element.
  if (!step.at) await from.frame.call(inPage, 'clearSelection');
  const wasHtml = await apartFromSecrets(context, from, sweepOf(ends, step), () =>
    context.tab.mouse.drag(from.point, end, { modifiers: step.modifiers, vet }),
  );
  if ((await unlessFrameFails(to.frame.call(inPage, 'dropTook'))) === false && wasHtml)
    throw actionFailed('The page took no drop there. Drag it to another place.');
}
