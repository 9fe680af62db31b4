import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import type { Tab } from '../chromium/tab.ts';
import { oneLine } from './control-text.ts';
import type { Snapshot } from './snapshot.ts';
import type { Stage } from './stage.ts';

const WAIT_MS = 15_000;
const LOOK_AGAIN_MS = 100;

export async function back(stage: Stage): Promise<void> {
  if (!(await stage.tab.back()))
    throw new KeyporterError('action_failed', 'This tab has no earlier page. Open one by its address.');
}

/** It looks at masked text only, so waiting for a part of a secret tells nothing about it. */
function shows({ title, frames }: Snapshot, text: string, redactor: Redactor): boolean {
  const controls = frames.flatMap((frame) => frame.controls);
  const values = controls.map(({ name, control: { field = '', value = '' } }) => name + redactor.field(field, value));
  const texts = [...frames.map(({ pieces }) => pieces.join('')), ...values];
  const squeezed = (words: string): string => words.replace(/\s+/g, '').toLowerCase();
  return [title, ...texts].some((each) => squeezed(each).includes(squeezed(text)));
}

/** Waits for a text. Without one it only lets the page come to rest, as every step does. */
export async function wait(stage: Stage, { text = '' }: Step): Promise<void> {
  const deadline = performance.now() + WAIT_MS;
  while (oneLine(text) !== '' && !shows(await stage.snapshot(), text, stage.parts.redactor)) {
    if (performance.now() > deadline) {
      throw new KeyporterError(
        'action_failed',
        `The text did not appear within ${WAIT_MS / 1000} s. Read the page, or wait again.`,
      );
    }
    await stage.pause(LOOK_AGAIN_MS);
  }
}

function tabNumbered(stage: Stage, number: string | undefined): Tab {
  const { tabs } = stage.parts.browser;
  const tab = tabs[Number(number) - 1];
  if (!tab) throw new KeyporterError('invalid_request', `Give a tab's number as text, from 1 to ${tabs.length}.`);
  return tab;
}

export async function switchTab(stage: Stage, { text }: Step): Promise<void> {
  stage.parts.browser.switchTo(tabNumbered(stage, text));
}

export async function closeTab(stage: Stage, { text }: Step): Promise<void> {
  if (stage.parts.browser.tabs.length === 1)
    throw new KeyporterError('action_failed', 'This is the last tab. Close the browser instead.');
  await (text ? tabNumbered(stage, text) : stage.tab).close();
}

export async function answerDialog(stage: Stage, { action, text }: Step): Promise<void> {
  const { dialogs } = stage.tab;
  if (dialogs.open) await dialogs.answer({ accept: action === 'accept', text });
  else if (!stage.notes.takeAlert()) {
    throw new KeyporterError(
      'action_failed',
      'No browser dialog is open. For a dialog drawn in the page, click its button.',
    );
  }
}
