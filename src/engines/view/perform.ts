import { KeyporterError } from '../../contract/errors.ts';
import type { Action, Step } from '../../contract/steps.ts';
import { dialogOpen } from '../chromium/failures.ts';
import { select } from './choosing.ts';
import { drag } from './dragging.ts';
import { answerDialog, back, closeTab, findLink, switchTab, wait } from './moving.ts';
import { check, click, hover } from './pointing.ts';
import { press } from './pressing.ts';
import { scroll } from './scrolling.ts';
import type { StepContext } from './step-context.ts';
import { append, highlight, keys, replace, type } from './typing.ts';
import { upload } from './uploading.ts';

interface Performer {
  run(context: StepContext, step: Step): Promise<void>;
  /** Allowed under a `read` grant. Whatever does not say so is refused there. */
  reads?: true;
  /** Possible while a dialog blocks the page. */
  overDialog?: true;
  /** Left unread, any other of these would make the step do something else than was meant. */
  takes?: Extra[];
}

const EXTRAS = ['at', 'to', 'modifiers', 'gone', 'old'] as const;
type Extra = (typeof EXTRAS)[number];
const POINTED: Extra[] = ['at', 'modifiers'];

function pressWithModifiers(context: StepContext, step: Step): Promise<void> {
  return press(context, step.text ? { ...step, text: [...(step.modifiers ?? []), step.text].join('+') } : step);
}

const PERFORMERS: Record<Action, Performer> = {
  click: { run: click, reads: true, takes: POINTED }, // It asks the grant itself, once it knows whether it is aimed at a link.
  dblclick: { run: click, takes: POINTED },
  rightclick: { run: click, takes: POINTED },
  type: { run: type },
  append: { run: append },
  replace: { run: replace, takes: ['old'] },
  keys: { run: keys },
  highlight: { run: highlight },
  select: { run: select },
  check: { run: check, takes: ['modifiers'] },
  uncheck: { run: check, takes: ['modifiers'] },
  press: { run: pressWithModifiers, takes: ['modifiers'] },
  hover: { run: hover, reads: true, takes: POINTED },
  scroll: { run: scroll, reads: true, takes: POINTED },
  drag: { run: drag, takes: [...POINTED, 'to'] },
  upload: { run: upload },
  wait: { run: wait, reads: true, takes: ['gone'] },
  back: { run: back, reads: true },
  open_tab: { run: findLink, reads: true },
  tab: { run: switchTab, reads: true, overDialog: true },
  close_tab: { run: closeTab, reads: true, overDialog: true },
  accept: { run: answerDialog, overDialog: true },
  dismiss: { run: answerDialog, reads: true, overDialog: true },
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
  const { run, reads, overDialog, takes } = PERFORMERS[step.action];
  const refusal = reads ? undefined : context.options.permit({ kind: 'interact' });
  if (refusal) throw refusal;
  if (context.tab.dialogs.open && !overDialog) throw dialogOpen();
  checkExtras(step, takes);
  await run(context, step);
}
