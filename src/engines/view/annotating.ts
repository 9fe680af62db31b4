import { actionFailed } from '../chromium/failures.ts';
import { VIEWPORT } from '../chromium/flags.ts';
import type { Frame } from '../chromium/frame.ts';
import { aim } from './aiming.ts';
import { type Box, type Marked, meets, overlap, surrounds } from './boxes.ts';
import { excerpt, firstFew } from './control-text.ts';
import type { ElementAddress } from './outline.ts';
import { inPage, ownerIdOf, unlessFrameFails } from './page-calls.ts';
import { maskedScreenshot, type Screenshot } from './screenshot.ts';
import type { RenderedFrame } from './snapshot.ts';
import type { StepContext } from './step-context.ts';

const WHOLE: Box = { left: 0, top: 0, right: VIEWPORT.width, bottom: VIEWPORT.height };
const NAMES_LISTED = 150;
const LONGEST_NAME = 30;

export interface Annotations {
  /** Draws the refs. */
  labels?: boolean | undefined;
  /** Crops to this element. */
  ref?: string | undefined;
}

export interface AnnotatedScreenshot extends Screenshot {
  /** How to read it. They are masked. */
  notes: string[];
}

async function inTab(frame: Frame, marks: Marked[]): Promise<Marked[]> {
  const { parent } = frame;
  if (!parent || marks.length === 0) return marks;
  return inTab(parent, await parent.call(inPage, 'marksThrough', await ownerIdOf(frame), marks));
}

async function marksIn({ frame, document, controls }: RenderedFrame): Promise<Marked[]> {
  const elements = controls.map(({ ref, control: { id } }): [string, ElementAddress] => [ref, { document, id }]);
  const marks = frame.call(inPage, 'marksOf', elements).then((own) => inTab(frame, own));
  return frame.parent ? ((await unlessFrameFails(marks)) ?? []) : marks;
}

async function labelsIn(context: StepContext, area: Box, notes: string[]): Promise<Marked[]> {
  const { frames } = await context.snapshot();
  const marks = (await Promise.all(frames.map(marksIn))).flat().filter(({ box }) => meets(box, area));
  const names = new Map(frames.flatMap(({ controls }) => controls.map(({ ref, name }) => [ref, name] as const)));
  const listed = marks.map(({ ref }) => `${ref} ${excerpt(names.get(ref) ?? '', LONGEST_NAME)}`);
  notes.push(marks.length > 0 ? `Labelled: ${firstFew(listed, NAMES_LISTED)}.` : 'Nothing in it has a ref.');
  return marks;
}

async function areaOf(context: StepContext, ref: string, notes: string[]): Promise<Box> {
  const target = await context.target(ref);
  const { frame, address } = target;
  const show = async (block: 'nearest' | 'center'): Promise<{ box: Box | undefined; isWhole: boolean }> => {
    const { box, isCut } = await context.ask(() => frame.call(inPage, 'showWhole', address, block));
    const { inner } = await aim(context, target, 'point');
    const [mark] = await inTab(frame, [{ ref, box, point: inner }]);
    return { box: mark?.box, isWhole: !isCut && mark !== undefined && surrounds(WHOLE, mark.box) };
  };
  // Aiming may scroll, as from under a fixed header, so it comes before the measuring too.
  await aim(context, target, 'point');
  const nearest = await show('nearest');
  const { box, isWhole } = nearest.isWhole || !frame.parent ? nearest : await show('center');
  if (!box || !meets(box, WHOLE)) throw actionFailed('The element has no area in view. Take the whole picture.');
  const { left, top, right, bottom } = overlap(box, WHOLE);
  const area = { left: Math.floor(left), top: Math.floor(top), right: Math.ceil(right), bottom: Math.ceil(bottom) };
  notes.push(`It is cropped and not scaled: for a point, add [${area.left}, ${area.top}] to its pixels.`);
  if (!isWhole) notes.push('Only a part of the element fits in view. Scroll for the rest.');
  return area;
}

/** Both are made from the masked picture, so neither shows what that does not. */
export async function annotatedScreenshot(
  context: StepContext,
  { labels, ref }: Annotations,
): Promise<AnnotatedScreenshot> {
  const notes: string[] = [];
  const area = ref ? await areaOf(context, ref, notes) : WHOLE;
  const marks = labels ? await labelsIn(context, area, notes) : [];
  const { mimeType, bytes } = await maskedScreenshot(context.tab, await context.redactor());
  if (area === WHOLE) notes.unshift(`It is ${VIEWPORT.width} by ${VIEWPORT.height} pixels.`);
  if (area === WHOLE && marks.length === 0) return { mimeType, bytes, notes };
  const png = await context.tab.mainFrame.call(inPage, 'annotate', Buffer.from(bytes).toString('base64'), area, marks);
  return { mimeType, bytes: Buffer.from(png, 'base64'), notes };
}
