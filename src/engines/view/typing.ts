import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import { actionFailed } from '../chromium/failures.ts';
import { parseChord } from '../chromium/keys.ts';
import { answerTo, isObstacle } from './obstacles.ts';
import type { TypingMethod } from './page/editing.ts';
import { inPage, unlessFrameFails } from './page-calls.ts';
import { typePassword, wantsPassword } from './password.ts';
import { clickOn } from './pointing.ts';
import type { StepTarget } from './refs.ts';
import type { StepContext } from './step-context.ts';
import type { Obstacle } from './traits.ts';

const TYPED_INTO = /text|editor|password|combobox|number|date|time|month|week|color|range/;

/** The text of a step that cannot do without. */
export function textOf({ action, text }: Step): string {
  if (text === undefined) throw new KeyporterError('invalid_request', `The action ${action} needs text.`);
  return text;
}

/** The element that keys would go to, in whichever frame it is. */
export async function focusedTarget(context: StepContext): Promise<StepTarget | undefined> {
  for (const { frame, document } of (await context.snapshot()).frames) {
    const id = await frame.call(inPage, 'idOfFocused');
    if (id !== undefined) return { frame, address: { document, id } };
  }
  return undefined;
}

/** A code editor or a custom list keeps its real field out of sight, and focuses it when it is clicked. */
async function fieldBehind(context: StepContext, target: StepTarget): Promise<StepTarget> {
  const { isCommand, options } = await context.inspect(target);
  if (isCommand || options) return target;
  await clickOn(context, target);
  await context.tab.settle();
  return (await focusedTarget(context)) ?? target;
}

/** Most of a text goes in at once. It ends with a real key, for pages that listen for keys and not for input. */
function keystrokes(method: TypingMethod, text: string): [pasted: string, keys: string[]] {
  if (text === '') return ['', ['Delete']];
  if (method === 'keys') return ['', [...text]];
  // Chromium miscounts paragraphs and hidden text when it places an editor's caret.
  if (method === 'selectAll') return [text, ['Control+End']];
  return /[a-z\d]$/i.test(text) ? [text.slice(0, -1), [text.slice(-1)]] : [text, ['End']];
}

/** Replaces a field's value. */
export async function typeInto(context: StepContext, target: StepTarget, text: string): Promise<void> {
  const { keyboard } = context.tab;
  const begin = ({ frame, address }: StepTarget): Promise<TypingMethod | Obstacle> =>
    frame.call(inPage, 'type', address, text);
  let method = await answerTo(begin(target));
  if (isObstacle(method)) {
    const field = method.problem === 'unsuitable' ? await fieldBehind(context, target) : target;
    method = await context.ask(() => begin(field));
  }
  context.options.typed?.note(text, method === 'secret' || method === 'keys' ? 'secret' : 'plain');
  if (method === 'set') return;
  if (method === 'selectAll') await keyboard.press('Control+a');
  const [pasted, keys] = keystrokes(method, text);
  if (pasted) await keyboard.insertText(pasted);
  for (const key of keys) await keyboard.press(key);
}

export async function type(context: StepContext, step: Step): Promise<void> {
  const text = textOf(step);
  const focused = step.ref ? undefined : await focusedTarget(context);
  const target = focused ?? (await context.target(step.ref, TYPED_INTO));
  const { password } = context.options;
  await (password && wantsPassword(text)
    ? typePassword(context, target, text, password)
    : typeInto(context, target, text));
}

/** The clipboard is shared by every browser of the gateway, and would carry text past the masking. */
function usesClipboard({ modifiers, key: { key } }: ReturnType<typeof parseChord>): boolean {
  if (modifiers.length === 0) return false;
  if (key === 'Insert' || (key === 'Delete' && modifiers.includes('Shift'))) return true;
  return /^[cxv]$/i.test(key) && (modifiers.includes('Control') || modifiers.includes('Meta'));
}

/** A secret that has lost or gained one character is no longer recognised, so no key may edit one. */
async function editsSecret(context: StepContext, key: string): Promise<boolean> {
  if (key === 'Escape') return false;
  const fields = await Promise.all(
    context.tab.frames().map((frame) => unlessFrameFails(frame.call(inPage, 'focusedField'))),
  );
  const redactor = await context.redactor();
  return fields.some((field) => {
    if (!field || (!field.takesLines && (key === 'Enter' || key === 'Tab'))) return false;
    return field.value === undefined || redactor.field(field.name, field.value) !== field.value;
  });
}

export async function press(context: StepContext, step: Step): Promise<void> {
  const text = textOf(step);
  const chord = parseChord(text);
  if (usesClipboard(chord)) throw actionFailed('Agents have no clipboard. Use type.');
  if (step.ref) {
    const { frame, address } = await context.target(step.ref, TYPED_INTO);
    await context.ask(() => frame.call(inPage, 'focus', address));
  }
  if (await editsSecret(context, chord.key.key)) {
    throw actionFailed('The focused field holds a secret, which keys may not edit. Use type to replace it.');
  }
  await context.tab.keyboard.press(text);
}
