import { KeyporterError } from '../../contract/errors.ts';
import type { Action, Step } from '../../contract/steps.ts';
import { dialogOpen } from '../chromium/failures.ts';
import { select } from './choosing.ts';
import { drag } from './dragging.ts';
import { noteKey } from './gestures.ts';
import { answerDialog, back, closeTab, findLink, switchTab, wait } from './moving.ts';
import { inPage } from './page-calls.ts';
import { check, click, hover } from './pointing.ts';
import { press } from './pressing.ts';
import { scroll } from './scrolling.ts';
import type { StepContext } from './step-context.ts';
import { append, highlight, keys, replace, TYPED_INTO, type } from './typing.ts';
import { upload } from './uploading.ts';

interface Performer {
  run(context: StepContext, step: Step): Promise<void>;
  /** It gives the page no input. */
  looks?: true;
  /** Possible while a dialog blocks the page. */
  overDialog?: true;
  /** Left unread, any other of these would make the step do something else than was meant. */
  takes?: Extra[];
}

const EXTRAS = ['at', 'to', 'modifiers', 'gone', 'old'] as const;
type Extra = (typeof EXTRAS)[number];
const POINTED: Extra[] = ['at', 'modifiers'];

async function pressWithModifiers(context: StepContext, { ref, ...step }: Step): Promise<void> {
  const target = ref ? await context.target(ref, TYPED_INTO) : undefined;
  if (target) await context.ask(() => target.frame.call(inPage, 'focus', target.address));
  await noteKey(context);
  return press(context, step.text ? { ...step, text: [...(step.modifiers ?? []), step.text].join('+') } : step);
}

async function typeKeys(context: StepContext, step: Step): Promise<void> {
  await noteKey(context);
  return keys(context, step);
}

const PERFORMERS: Record<Action, Performer> = {
  click: { run: click, takes: POINTED },
  dblclick: { run: click, takes: POINTED },
  rightclick: { run: click, takes: POINTED },
  type: { run: type },
  append: { run: append },
  replace: { run: replace, takes: ['old'] },
  keys: { run: typeKeys },
  highlight: { run: highlight },
  select: { run: select },
  check: { run: check, takes: ['modifiers'] },
  uncheck: { run: check, takes: ['modifiers'] },
  press: { run: pressWithModifiers, takes: ['modifiers'] },
  hover: { run: hover, takes: POINTED },
  scroll: { run: scroll, takes: POINTED },
  drag: { run: drag, takes: [...POINTED, 'to'] },
  upload: { run: upload },
  wait: { run: wait, looks: true, takes: ['gone'] },
  back: { run: back, looks: true },
  open_tab: { run: findLink, looks: true },
  tab: { run: switchTab, looks: true, overDialog: true },
  close_tab: { run: closeTab, looks: true, overDialog: true },
  accept: { run: answerDialog, overDialog: true },
  dismiss: { run: answerDialog, overDialog: true },
};

function checkExtras(step: Step, takes: Extra[] = []): void {
  const isGiven = (value: Step[Extra]): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const unread = EXTRAS.find((extra) => isGiven(step[extra]) && !takes.includes(extra));
  if (unread) {
    const takers = Object.entries(PERFORMERS).flatMap(([action, each]) => (each.takes?.includes(unread) ? action : []));
    throw new KeyporterError(
      'invalid_request',
      `${step.action} takes no \`${unread}\`. It is for ${takers.join(', ')}.`,
    );
  }
  if (step.at && step.ref) throw new KeyporterError('invalid_request', 'Give either `ref` or `at`, not both.');
}

/** Carries out one step, without waiting for what it sets off. */
export async function perform(context: StepContext, step: Step): Promise<void> {
  const { run, looks, overDialog, takes } = PERFORMERS[step.action];
  if (context.tab.dialogs.open && !overDialog) throw dialogOpen();
  checkExtras(step, takes);
  if (!looks) context.options.watch?.noteGesture(step);
  await run(context, step);
}
