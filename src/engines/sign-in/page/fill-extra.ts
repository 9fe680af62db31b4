import { deepElements } from '../../view/page/deep.ts';
import { typeInto } from '../../view/page/paste.ts';
import { isVisible } from '../../view/page/visible.ts';
import { matchLabels } from '../labels.ts';
import type { Expected, Filled } from '../view.ts';
import { DRAWN_LIST, type Extra, findExtras, isChecked, optionText } from './extras.ts';
import { clickFromHere, pick, setValue } from './gestures.ts';
import { scanPage } from './scan.ts';
import { actionOf, formAs } from './survey.ts';
import { noteTyped } from './typed.ts';
import { nextTask, wakeAgain } from './wake.ts';

const OPEN = { tries: 20, everyMs: 25 };

/** Gives a further field of the form its value, unless the form is no longer the one that was checked. */
export async function fillExtra(expected: Expected, label: string, value: string | true): Promise<Filled> {
  const form = formAs(expected);
  const extra = form && findExtras(form, scanPage(expected.labels)).find((each) => each.label === label);
  if (!form || !extra) return 'gone';
  const { element, kind, stored = '' } = extra;
  // `true` under the name of one radio picks it.
  if (kind === 'choice') return choose(extra, value === true ? stored : value);
  if (kind === 'tick') return tick(element, value);
  if (value === true || !(element instanceof HTMLInputElement)) return { refused: true };
  if (element.value === value) return 'done';
  if (kind === 'secret') noteTyped(element, value);
  await wakeAgain(element);
  if (element.type === 'date') setValue(element, value);
  else if (!typeInto(element, value, () => actionOf(form) === expected.action)) return 'gone';
  element.blur();
  await nextTask();
  // A field for numbers or dates drops anything else.
  return element.value === '' && value !== '' && element.isConnected ? { refused: true } : 'done';
}

async function tick(box: HTMLElement, value: string | true): Promise<Filled> {
  const wanted = value === true || /^(?:true|yes|on|1)$/i.test(value);
  if (!wanted && !/^(?:false|no|off|0|)$/i.test(String(value))) return { refused: true };
  if (isChecked(box) !== wanted) clickFromHere(box);
  await nextTask();
  return isChecked(box) === wanted || !box.isConnected ? 'done' : { refused: true };
}

async function choose({ element, choices }: Extra, value: string): Promise<Filled> {
  if (value === '') return 'done';
  const options = element.matches(DRAWN_LIST) ? await open(element) : choices;
  const names = options.map((option) => ({ captions: [optionText(option)], exact: [] }));
  const named = options[matchLabels(names, [value]).indexOf(value)];
  // A part of an option's text may be the whole of another's value.
  const option =
    options.find((each) => optionText(each) === value) ??
    options.find((each) => each.getAttribute('value') === value) ??
    named;
  if (!option) return { refused: true, options: options.map(optionText) };
  await pick(option);
  return 'done';
}

async function open(list: HTMLElement): Promise<HTMLElement[]> {
  const shown = (): HTMLElement[] =>
    deepElements().filter((each): each is HTMLElement => each.matches('[role=option]') && isVisible(each));
  if (list.ariaExpanded !== 'true') clickFromHere(list);
  for (let tries = 0; shown().length === 0 && tries < OPEN.tries; tries++) await nextTask(OPEN.everyMs);
  return shown();
}
