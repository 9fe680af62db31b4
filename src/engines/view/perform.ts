import type { Action, Step } from '../../contract/steps.ts';
import { dialogOpen } from '../chromium/failures.ts';
import { select } from './choosing.ts';
import { answerDialog, back, closeTab, openTab, switchTab, wait } from './moving.ts';
import { check, click, drag, hover, scroll } from './pointing.ts';
import { press } from './pressing.ts';
import type { StepContext } from './step-context.ts';
import { append, highlight, keys, replace, type } from './typing.ts';
import { upload } from './uploading.ts';

interface Performer {
  run(context: StepContext, step: Step): Promise<void>;
  /** Allowed under a `read` grant. Whatever does not say so is refused there. */
  reads?: true;
  /** Possible while a dialog blocks the page. */
  overDialog?: true;
}

const PERFORMERS: Record<Action, Performer> = {
  click: { run: click, reads: true }, // It asks the grant itself, once it knows whether it is aimed at a link.
  dblclick: { run: click },
  rightclick: { run: click },
  type: { run: type },
  append: { run: append },
  replace: { run: replace },
  keys: { run: keys },
  highlight: { run: highlight },
  select: { run: select },
  check: { run: check },
  uncheck: { run: check },
  press: { run: press },
  hover: { run: hover, reads: true },
  scroll: { run: scroll, reads: true },
  drag: { run: drag },
  upload: { run: upload },
  wait: { run: wait, reads: true },
  back: { run: back, reads: true },
  open_tab: { run: openTab, reads: true },
  tab: { run: switchTab, reads: true, overDialog: true },
  close_tab: { run: closeTab, reads: true, overDialog: true },
  accept: { run: answerDialog, overDialog: true },
  dismiss: { run: answerDialog, reads: true, overDialog: true },
};

/** Carries out one step, without waiting for what it sets off. */
export async function perform(context: StepContext, step: Step): Promise<void> {
  const { run, reads, overDialog } = PERFORMERS[step.action];
  const refusal = reads ? undefined : context.options.permit({ kind: 'interact' });
  if (refusal) throw refusal;
  if (context.tab.dialogs.open && !overDialog) throw dialogOpen();
  await run(context, step);
}
