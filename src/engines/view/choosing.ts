import type { Step } from '../../contract/steps.ts';
import { actionFailed } from '../chromium/failures.ts';
import { oneLine } from '../readable/escape.ts';
import { excerpt, firstFew } from './control-text.ts';
import { named, targetNamed } from './naming.ts';
import { inPage } from './page-calls.ts';
import { clickOn } from './pointing.ts';
import type { StepTarget } from './refs.ts';
import type { PageSnapshot } from './snapshot.ts';
import type { StepContext } from './step-context.ts';
import { focusedTarget, textOf, typeInto } from './typing.ts';

const OPTIONS_SUGGESTED = 20;
const LISTS = /select|combobox/;
const OPTIONS = /option|item/;

interface Option {
  place: number;
  label: string;
  value: string;
}

function placeOf(options: Option[], wanted: string): number {
  const [found] = [...named(options, ({ label }) => label, wanted), ...options.filter(({ value }) => value === wanted)];
  if (found) return found.place;
  const similar = options.filter(({ label }) => label.toLowerCase().includes(wanted.toLowerCase()));
  const labels = (similar.length > 0 ? similar : options).map(({ label }) => excerpt(label));
  throw actionFailed(`The list has no such option. Use one of: ${firstFew(labels, OPTIONS_SUGGESTED)}.`);
}

/** What opening a list has brought. A link elsewhere on the page may have an option's name, and must not be clicked. */
function broughtSince(before: PageSnapshot, after: PageSnapshot): PageSnapshot {
  const refs = new Set(before.frames.flatMap(({ controls }) => controls.map(({ ref }) => ref)));
  const texts = new Set(before.frames.flatMap(({ pieces }) => pieces));
  const frames = after.frames.map((frame) => ({
    ...frame,
    controls: frame.controls.filter(({ ref, control }) => control.role === 'option' || !refs.has(ref)),
    pieces: frame.pieces.map((text) => (texts.has(text) ? '' : text)),
  }));
  return { ...after, frames };
}

/** A list that a page draws itself is opened, and searched if it offers that. Then its option is clicked. */
async function pickFromWidget(context: StepContext, widget: StepTarget, wanted: string): Promise<void> {
  const before = await context.snapshot();
  const findOption = async (): Promise<StepTarget | undefined> => {
    await context.tab.settle();
    return targetNamed(broughtSince(before, await context.snapshot()), wanted, OPTIONS);
  };
  await clickOn(context, widget);
  let option = await findOption();
  const search = option ? undefined : await focusedTarget(context);
  if (search && (await context.inspect(search)).isTextInput) {
    await typeInto(context, search, wanted, false);
    option = await findOption();
  }
  if (!option) throw actionFailed('The list shows no option of that name. Click one by its ref.');
  await clickOn(context, option);
}

export async function select(context: StepContext, step: Step): Promise<void> {
  const text = textOf(step);
  const target = await context.target(step.ref, LISTS);
  const { frame, address } = target;
  const { options, isCommand } = await context.inspect(target);
  if (isCommand) throw actionFailed('The element is no list. Use click.');
  if (!options) return pickFromWidget(context, target, text);
  const redactor = await context.redactor();
  const masked = options.map(({ label, value }, place) => ({
    place,
    label: oneLine(redactor.text(label)),
    value: redactor.text(value),
  }));
  const places = text
    .trim()
    .split('\n')
    .map((wanted) => placeOf(masked, wanted));
  await context.ask(() => frame.call(inPage, 'choose', address, places));
}
