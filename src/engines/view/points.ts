import { KeyporterError } from '../../contract/errors.ts';
import { VIEWPORT } from '../chromium/flags.ts';
import type { Frame, Point } from '../chromium/frame.ts';
import type { Modifier } from '../chromium/keys.ts';
import { maskPieces } from '../readable/pieces.ts';
import type { Spot } from './aiming.ts';
import { excerpt } from './control-text.ts';
import type { Hit } from './page/hitting.ts';
import { inPage, ownerIdOf, unlessFrameFails } from './page-calls.ts';
import type { StepTarget } from './refs.ts';
import type { NamedControl } from './render.ts';
import type { StepContext } from './step-context.ts';

const LONGEST_NAME = 60;

/** What lies at a point that an agent gave. */
export interface Pointed extends Spot {
  target: StepTarget;
  isDisabled: boolean;
}

/** A step's `at` or `to`, if it lies in the picture. */
export function pointOf([x = -1, y = -1]: number[]): Point {
  const { width, height } = VIEWPORT;
  if (x >= 0 && y >= 0 && x < width && y < height) return { x, y };
  throw new KeyporterError(
    'invalid_request',
    `[${x}, ${y}] is outside the picture, which is ${width} by ${height} pixels. Scroll, and take a new screenshot.`,
  );
}

async function hitIn(context: StepContext, frame: Frame, inner: Point): Promise<Hit & Omit<Spot, 'point'>> {
  const hit = await frame.call(inPage, 'hitAt', inner);
  for (const child of hit.within ? context.tab.frames().filter(({ parent }) => parent === frame) : []) {
    if (hit.within && (await unlessFrameFails(ownerIdOf(child))) === hit.within.ownerId)
      return hitIn(context, child, hit.within.inner);
  }
  return { ...hit, frame, inner };
}

function markupOf(context: StepContext, { markup }: Hit): string {
  return excerpt(context.options.redactor.text(markup), LONGEST_NAME);
}

/** The text is masked with all of its document's, as the element at a point may hold only a part of a secret. */
async function describePlain(context: StepContext, hit: Hit & Omit<Spot, 'point'>): Promise<string> {
  const found = await hit.frame.call(inPage, 'textAt', hit.inner);
  const text = found && maskPieces(found.pieces, context.options.redactor)[found.place];
  return text?.trim() ? `the text ${excerpt(text, LONGEST_NAME)}` : `no control, but ${markupOf(context, hit)}`;
}

function describeControl(context: StepContext, { name, ref, control }: NamedControl, hit: Hit): string {
  const part = hit.isDrawing && control.id !== hit.ids[0] ? `, on its ${markupOf(context, hit)}` : '';
  return `${excerpt(name, LONGEST_NAME)} (${ref} ${control.role})${part}`;
}

/** Finds what is at a point, and tells the agent, who may have misjudged the picture. */
export async function lookAt(context: StepContext, point: Point): Promise<Pointed> {
  const { frames } = await context.snapshot();
  const hit = await hitIn(context, context.tab.mainFrame, point);
  const { frame, inner, document, ids, isDisabled } = hit;
  const controls = frames.find((each) => each.frame === frame)?.controls ?? [];
  const [found] = ids.flatMap((id) => controls.filter(({ control }) => control.id === id));
  const what = found ? describeControl(context, found, hit) : await describePlain(context, hit);
  context.notes.add(`At [${point.x}, ${point.y}] was ${what}.`);
  return { point, frame, inner, isDisabled, target: { frame, address: { document, id: ids[0] ?? 0 } } };
}

/** Moves the pointer there first, since what is at a point may appear only under it. */
export async function pointAt(context: StepContext, at: number[], modifiers?: Modifier[]): Promise<Pointed> {
  const point = pointOf(at);
  await context.tab.mouse.move(point, modifiers);
  await context.tab.mainFrame.call(inPage, 'painted');
  return lookAt(context, point);
}
