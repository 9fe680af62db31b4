import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Span } from '../../core/redact/span.ts';
import { actionFailed } from '../chromium/failures.ts';
import { excerpt, LONG_VALUE } from './control-text.ts';
import { answerTo, explain, isObstacle } from './obstacles.ts';
import { inPage, unlessFrameFails } from './page-calls.ts';
import { findPassage, keepsSecrets } from './passages.ts';
import { typePassword, wantsPassword } from './password.ts';
import { clickOn } from './pointing.ts';
import type { StepTarget } from './refs.ts';
import type { StepContext } from './step-context.ts';
import { holdsSecret, isSecretHeld, TextEntry } from './text-entry.ts';
import type { Obstacle, OpenField } from './traits.ts';

export const TYPED_INTO = /text|editor|password|combobox|number|date|time|month|week|color|range/;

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

const MOST_LOOSE_KEYS = 5000;

/** Line breaks as a field keeps them. */
function enteredText(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** A custom list or an editor that Keyporter does not know keeps its real field out of sight, and focuses it when clicked. */
async function fieldBehind(context: StepContext, target: StepTarget): Promise<StepTarget> {
  const { isCommand, isSlider, options } = await context.inspect(target);
  if (isSlider)
    throw actionFailed('A slider that the page draws takes no text. Use press with the arrow keys, or drag it.');
  if (isCommand || options) return target;
  await clickOn(context, target);
  await context.tab.settle();
  return (await focusedTarget(context)) ?? target;
}

/** Focuses a field as a person does, with a click. @param isAnew Also if it has the focus: a list may open only on a press. */
async function enter(context: StepContext, given: StepTarget, isAnew: boolean): Promise<TextEntry> {
  const wantsClick = ({ frame, address }: StepTarget, always: boolean): Promise<boolean | Obstacle> =>
    frame.call(inPage, 'wantsClick', address, always);
  let target = given;
  let answer = await answerTo(wantsClick(given, isAnew));
  if (isObstacle(answer)) {
    if (answer.problem === 'unsuitable') target = await fieldBehind(context, given);
    answer = await context.ask(() => wantsClick(target, isAnew && target === given));
  }
  if (answer) {
    await clickOn(context, target);
    await context.tab.settle();
  }
  const { frame, address } = target;
  return new TextEntry(context, frame, await context.ask(() => frame.call(inPage, 'openField', address)));
}

async function fieldOf(context: StepContext, { ref }: Step): Promise<StepTarget> {
  return (ref ? undefined : await focusedTarget(context)) ?? context.target(ref, TYPED_INTO);
}

async function setPicker(context: StepContext, { frame, address }: StepTarget, text: string): Promise<void> {
  const value = await context.ask(() => frame.call(inPage, 'setPicker', address, text.trim()));
  context.options.typed?.note(text, 'plain');
  await context.tab.settle();
  const held = await answerTo(frame.call(inPage, 'valueIn', address)).catch((error: unknown) => {
    // A page that asks about the value has taken it, and cannot be read until it has its answer.
    if (!context.tab.dialogs.open) throw error;
  });
  if (typeof held === 'string' && held !== value)
    throw actionFailed(
      `The page did not keep that value: the field holds ${excerpt((await context.redactor()).text(held))}.`,
    );
}

function ensureFits({ kind }: OpenField, text: string): void {
  if (kind === 'line' && text.includes('\n'))
    throw actionFailed(
      'The field takes a single line, so nothing was typed. Leave the line break out, and use press for Enter.',
    );
}

/** Replaces a field's value. */
export async function typeInto(context: StepContext, target: StepTarget, text: string, isAnew = true): Promise<void> {
  const { isPicker, isNumber } = await context.inspect(target);
  if (isPicker) return setPicker(context, target, text);
  if (isNumber && Number.isNaN(Number(text)))
    throw explain({ problem: 'format', example: '12.5' }, context.options.redactor);
  const entry = await enter(context, target, isAnew);
  ensureFits(entry.field, text);
  await entry.write(text);
  const { length } = context.options.redactor.text(entry.field.text ?? '');
  if (!entry.field.isRelay && length > LONG_VALUE && text.length < length / 2)
    context.notes.add(
      `That replaced all ${length} characters that the field held. To keep them, reopen the page and use append or replace.`,
    );
}

export async function type(context: StepContext, step: Step): Promise<void> {
  const text = enteredText(textOf(step));
  const target = await fieldOf(context, step);
  const { password } = context.options;
  await (password && wantsPassword(text)
    ? typePassword(context, target, text, password)
    : typeInto(context, target, text, Boolean(step.ref)));
}

/** All of a field's text, if a part of it may be edited or selected. */
async function partable(context: StepContext, { text, kind, name, isSecret, isRelay }: OpenField): Promise<string> {
  const redactor = await context.redactor();
  const isSecretWhole = (value: string): boolean =>
    redactor.field(name, value) !== (kind === 'line' ? value : redactor.text(value));
  if (isSecret || isSecretWhole(text ?? '')) throw holdsSecret();
  if (text === undefined || isRelay)
    throw actionFailed("That editor's text cannot be read. Click where the text belongs, and use keys.");
  return text;
}

async function editPart(context: StepContext, step: Step, locate: (text: string) => Span): Promise<void> {
  const inserted = enteredText(textOf(step));
  if (context.options.password && wantsPassword(inserted)) throw actionFailed('Use type for the password.');
  const entry = await enter(context, await fieldOf(context, step), false);
  const text = await partable(context, entry.field);
  const span = locate(text);
  ensureFits(entry.field, inserted);
  if (!keepsSecrets(text, span, inserted, context.options.redactor)) throw holdsSecret();
  if (inserted !== text.slice(span.start, span.end)) await entry.write(inserted, span);
}

export function append(context: StepContext, step: Step): Promise<void> {
  return editPart(context, step, ({ length }) => ({ start: length, end: length }));
}

export function replace(context: StepContext, step: Step): Promise<void> {
  const { old } = step;
  if (!old) throw new KeyporterError('invalid_request', 'The action replace needs old: the passage to replace.');
  return editPart(context, step, (text) => findPassage(text, enteredText(old), context.options.redactor));
}

/** Selects a passage of a field, of another element, or of the page. */
export async function highlight(context: StepContext, step: Step): Promise<void> {
  const passage = enteredText(textOf(step));
  if (passage === '')
    throw new KeyporterError('invalid_request', 'The action highlight needs text: the passage to select.');
  const target = step.ref ? await context.target(step.ref, TYPED_INTO) : await focusedTarget(context);
  const isField = target !== undefined && (await context.inspect(target)).isTextInput;
  const frame = target && (isField || step.ref) ? target.frame : context.tab.mainFrame;
  if (target && isField && (await context.ask(() => frame.call(inPage, 'wantsClick', target.address, false)))) {
    await clickOn(context, target);
    await context.tab.settle();
  }
  const field =
    target && (isField || step.ref)
      ? await context.ask(() => frame.call(inPage, 'openText', target.address))
      : await frame.call(inPage, 'openPageText');
  const span = findPassage(await partable(context, field), passage, context.options.redactor, field.within);
  await new TextEntry(context, frame, field).select(span);
}

/** Types at the caret. Outside an editor or a text area, a line break is Enter and a tab is Tab. */
export async function keys(context: StepContext, step: Step): Promise<void> {
  const text = enteredText(textOf(step));
  if (context.options.password && wantsPassword(text)) throw actionFailed('Use type for the password.');
  if (step.ref) await placeCaret(context, await context.target(step.ref, TYPED_INTO));
  let isSecret = false;
  for (let rest = text; rest !== ''; ) {
    context.signal?.throwIfAborted();
    const entry = await focusedEntry(context);
    const takesLines = entry !== undefined && entry.field.kind !== 'line' && !entry.field.isRelay;
    const stretch = takesLines ? rest : (/^[^\n\t]+/.exec(rest)?.[0] ?? rest.charAt(0));
    rest = rest.slice(stretch.length);
    if (!takesLines && /[\n\t]/.test(stretch)) {
      await context.tab.keyboard.press(stretch === '\n' ? 'Enter' : 'Tab');
      await context.tab.settle();
      continue;
    }
    if (entry && (await isSecretHeld(context, entry.field))) throw holdsSecret();
    isSecret ||= entry?.field.isSecret === true;
    if (entry?.field.isSecret) context.options.typed?.note(stretch, 'secret');
    if (entry && !entry.field.isRelay) await entry.typeAtCaret(stretch);
    else await typeLoose(context, stretch);
  }
  if (!isSecret) context.options.typed?.note(text, 'plain');
}

/** A field that does not have the focus gets it with its caret at the end, wherever the click has put that. */
async function placeCaret(context: StepContext, target: StepTarget): Promise<void> {
  const { frame, address } = target;
  if (await context.ask(() => frame.call(inPage, 'hasFocus', address))) return;
  if (!(await context.inspect(target)).isTextInput) {
    await clickOn(context, target);
    await context.tab.settle();
    return;
  }
  const entry = await enter(context, target, false);
  const { text, kind } = entry.field;
  if (kind === 'line' || text === undefined) await context.tab.keyboard.press('End');
  else await entry.select({ start: text.length, end: text.length });
}

async function focusedEntry(context: StepContext): Promise<TextEntry | undefined> {
  for (const frame of context.tab.frames()) {
    const field = await unlessFrameFails(frame.call(inPage, 'openFocused'));
    if (field) return new TextEntry(context, frame, field);
  }
  return undefined;
}

/** For a terminal, a game or a page's shortcuts, where there is no value to read back. */
async function typeLoose(context: StepContext, text: string): Promise<void> {
  if (text.length > MOST_LOOSE_KEYS)
    throw actionFailed(
      `No field has the focus, and at most ${MOST_LOOSE_KEYS} keys are pressed at once. Give the field's ref.`,
    );
  if (!(await context.tab.mainFrame.call(inPage, 'takesKeys')))
    throw actionFailed(
      "No field has the focus and the page does not listen to keys, so nothing was typed. Give the field's ref.",
    );
  await context.tab.keyboard.type(text);
  await context.tab.settle();
  context.notes.add('The keys went to no field that can be read back. Check their effect.');
}
