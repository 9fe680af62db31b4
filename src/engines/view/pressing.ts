import type { Step } from '../../contract/steps.ts';
import { actionFailed } from '../chromium/failures.ts';
import { parseChord } from '../chromium/keys.ts';
import { inPage, unlessFrameFails } from './page-calls.ts';
import { dropSelectionNearSecret } from './secret-selection.ts';
import type { StepContext } from './step-context.ts';
import { holdsSecret, isSecretHeld } from './text-entry.ts';
import type { FocusedField } from './traits.ts';
import { TYPED_INTO, textOf } from './typing.ts';

type Chord = ReturnType<typeof parseChord>;

/** The clipboard is shared by every browser of the gateway, and would carry text past the masking. */
function usesClipboard({ modifiers, key: { key } }: Chord): boolean {
  if (modifiers.length === 0) return false;
  if (key === 'Insert' || (key === 'Delete' && modifiers.includes('Shift'))) return true;
  return /^[cxv]$/i.test(key) && (modifiers.includes('Control') || modifiers.includes('Meta'));
}

/** Whether a key leaves the text of such a field as it is. */
function editsNothing({ modifiers, key: { key } }: Chord, { kind }: FocusedField): boolean {
  const saves = key === 's' && modifiers.length === 1 && (modifiers[0] === 'Control' || modifiers[0] === 'Meta');
  return saves || key === 'Escape' || (kind === 'line' && (key === 'Enter' || key === 'Tab'));
}

export async function press(context: StepContext, step: Step): Promise<void> {
  const text = textOf(step);
  const chord = parseChord(text);
  if (usesClipboard(chord)) throw actionFailed('Agents have no clipboard. Use type.');
  if (step.ref) {
    const { frame, address } = await context.target(step.ref, TYPED_INTO);
    await context.ask(() => frame.call(inPage, 'focus', address));
  }
  const fields = await Promise.all(
    context.tab.frames().map((frame) => unlessFrameFails(frame.call(inPage, 'focusedField'))),
  );
  for (const field of fields)
    if (field && !editsNothing(chord, field) && (await isSecretHeld(context, field))) throw holdsSecret();
  if (chord.modifiers.includes('Shift') && /^(?:Arrow|Page|Home|End)/.test(chord.key.key))
    await Promise.all(context.tab.frames().map((frame) => dropSelectionNearSecret(context, frame)));
  await context.tab.keyboard.press(text);
}
