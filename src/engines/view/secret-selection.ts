import { actionFailed } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import type { Spot } from './aiming.ts';
import type { Sweep } from './page/secret-selection.ts';
import { inPage, unlessFrameFails } from './page-calls.ts';
import { secretPlaces } from './secret-places.ts';
import type { StepContext } from './step-context.ts';
import { isSecretHeld } from './text-entry.ts';

async function secretPieces(context: StepContext, frame: Frame): Promise<number[]> {
  return (await secretPlaces(frame, await context.redactor())).map(([piece]) => piece);
}

async function refuseSecretBox({ frame, inner }: Spot, pieces: number[]): Promise<void> {
  if (!(await frame.call(inPage, 'isInSecretBox', pieces, inner))) return;
  throw actionFailed(
    'That field or editor holds a secret, so the pointer may not work on its text. Use type to replace it.',
  );
}

/** A secret is split by what is dropped into it, and by what a toolbar inserts at a caret that was put there. */
export async function refuseCaretInSecret(context: StepContext, spot: Spot): Promise<void> {
  if (await spot.frame.call(inPage, 'isInBox', spot.inner))
    await refuseSecretBox(spot, await secretPieces(context, spot.frame));
}

/**
 * Makes a gesture that can select text, and keeps it from selecting any of a secret (promise 1). A part of a secret is
 * not recognised once it has been dragged elsewhere, cut out, or quoted by the page.
 */
export async function apartFromSecrets<Value>(
  context: StepContext,
  start: Spot,
  sweep: Sweep,
  gesture: () => Promise<Value>,
): Promise<Value> {
  const { frame, inner } = start;
  const pieces = await secretPieces(context, frame);
  await refuseSecretBox(start, pieces);
  if (!(await frame.call(inPage, 'guardSelection', pieces, inner, sweep))) return gesture();
  try {
    return await gesture();
  } finally {
    if (await unlessFrameFails(frame.call(inPage, 'endSelectionGuard')))
      context.notes.add('No text was selected, as a secret is near. Use highlight for other text.');
  }
}

/** A click on a field lands wherever its middle is, and a toolbar would insert its signs there. */
export async function keepCaretFromSecret(context: StepContext, frame: Frame): Promise<void> {
  const field = await unlessFrameFails(frame.call(inPage, 'focusedField'));
  if (field && (await isSecretHeld(context, field))) await frame.call(inPage, 'caretToEnd');
}

/** Keys could stretch a selection of the page's text into a secret, so where there is one they start with none. */
export async function dropSelectionNearSecret(context: StepContext, frame: Frame): Promise<void> {
  if (
    !(await unlessFrameFails(frame.call(inPage, 'hasSelection'))) ||
    (await secretPieces(context, frame)).length === 0
  )
    return;
  await frame.call(inPage, 'clearSelection');
  context.notes.add('The selection was dropped, as a secret is on the page. Use highlight for other text.');
}
