import type { Step } from '../../contract/steps.ts';
import { actionFailed } from '../chromium/failures.ts';
import { oneLine } from '../readable/escape.ts';
import { excerpt, firstFew } from './control-text.ts';
import { DrawnList, OPTIONS_SUGGESTED } from './drawn-lists.ts';
import { named } from './naming.ts';
import { answerTo, isObstacle } from './obstacles.ts';
import { inPage } from './page-calls.ts';
import type { StepContext } from './step-context.ts';
import { textOf, typeInto } from './typing.ts';

const LISTS = /select|combobox|listbox/;

interface Option {
  place: number;
  label: string;
  value: string;
  group: string;
}

function placeOf(options: Option[], wanted: string): number {
  const alike = named(options, ({ label }) => label, wanted);
  const values = [...new Set(alike.map(({ value }) => value))];
  const found = values.length === 1 ? alike[0] : options.find(({ value }) => value === wanted);
  if (found) return found.place;
  if (values.length > 1)
    throw actionFailed(
      `${alike.length} options have that name. Give the value of one: ${firstFew(
        alike.map(({ value, group }) => `${excerpt(value)}${group && ` in ${excerpt(group)}`}`),
        OPTIONS_SUGGESTED,
      )}.`,
    );
  const similar = options.filter(({ label }) => label.toLowerCase().includes(wanted.toLowerCase()));
  const labels = (similar.length > 0 ? similar : options).map(({ label }) => excerpt(label));
  throw actionFailed(`The list has no such option. Use one of: ${firstFew(labels, OPTIONS_SUGGESTED)}.`);
}

export async function select(context: StepContext, step: Step): Promise<void> {
  const names = textOf(step).trim().split(/\r?\n/);
  let target = await context.target(step.ref, LISTS);
  // Saving the other list may have drawn the page anew.
  if (await new DrawnList(context, target).closeOther()) target = await context.target(step.ref, LISTS);
  const { frame, address } = target;
  const { options, isCommand, hasSuggestions } = await context.inspect(target);
  if (isCommand) throw actionFailed('The element is no list. Use click.');
  if (hasSuggestions) return typeInto(context, target, names.join(', '));
  if (!options) return new DrawnList(context, target).choose(names);
  const redactor = await context.redactor();
  const masked = options.map(({ label, value, group }, place) => ({
    place,
    group: redactor.text(group),
    label: oneLine(redactor.text(label)),
    value: redactor.text(value),
  }));
  const places = names.map((wanted) => placeOf(masked, wanted));
  await context.ask(() => frame.call(inPage, 'choose', address, places));
  await context.tab.settle();
  if (context.tab.dialogs.open) return;
  const chosen = await answerTo(frame.call(inPage, 'chosenIn', address));
  // A list that is gone, or has other options now, has been answered by the page.
  if (isObstacle(chosen) || places.every((place) => chosen.includes(place))) return;
  if (JSON.stringify((await context.inspect(target)).options) !== JSON.stringify(options)) return;
  const held = chosen.map((place) => excerpt(masked[place]?.label ?? ''));
  throw actionFailed(
    `The page did not keep that choice: the list holds ${held.join(', ') || 'nothing'}. Read the page for what it did with it.`,
  );
}
