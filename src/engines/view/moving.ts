import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { Tab } from '../chromium/tab.ts';
import { oneLine } from '../readable/escape.ts';
import type { PageSnapshot } from './snapshot.ts';
import type { StepContext } from './step-context.ts';

const WAIT_MS = 15_000;
const POLL_MS = 100;

export async function back(context: StepContext): Promise<void> {
  if (!(await context.tab.back())) throw actionFailed('This tab has no earlier page. Open one by its address.');
}

/** It looks at masked text only, so waiting for a part of a secret tells nothing about it. */
function shows({ title, frames }: PageSnapshot, text: string, redactor: Redactor): boolean {
  const controls = frames.flatMap((frame) => frame.controls);
  const values = controls.map(({ name, control: { field = '', value = '' } }) => name + redactor.field(field, value));
  const texts = [...frames.map(({ pieces }) => pieces.join('')), ...values];
  const squeezed = (words: string): string => words.replace(/\s+/g, '').toLowerCase();
  return [title, ...texts].some((each) => squeezed(each).includes(squeezed(text)));
}

/** Waits for a text. Without one it only lets the page come to rest, as every step does. */
export async function wait(context: StepContext, { text = '' }: Step): Promise<void> {
  const deadline = performance.now() + WAIT_MS;
  while (oneLine(text) !== '' && !shows(await context.snapshot(), text, context.options.redactor)) {
    if (performance.now() > deadline) {
      throw actionFailed(`The text did not appear within ${WAIT_MS / 1000} s. Read the page, or wait again.`);
    }
    await context.pause(POLL_MS);
  }
}

function tabNumbered(context: StepContext, number: string | undefined): Tab {
  const { tabs } = context.options.browser;
  const tab = tabs[Number(number) - 1];
  if (!tab) throw noSuchTab(tabs.length);
  return tab;
}

export function noSuchTab(count: number): KeyporterError {
  return new KeyporterError('invalid_request', `Give a tab's number as text, from 1 to ${count}.`);
}

export async function switchTab(context: StepContext, { text }: Step): Promise<void> {
  context.options.browser.switchTo(tabNumbered(context, text));
}

export async function closeTab(context: StepContext, { text }: Step): Promise<void> {
  if (context.options.browser.tabs.length === 1) throw actionFailed('This is the last tab. Close the browser instead.');
  await (text ? tabNumbered(context, text) : context.tab).close();
}

export async function answerDialog(context: StepContext, { action, text }: Step): Promise<void> {
  const { dialogs } = context.tab;
  if (dialogs.open) await dialogs.answer({ accept: action === 'accept', text });
  else if (!context.notes.takeAlert()) {
    throw actionFailed('No browser dialog is open. For a dialog drawn in the page, click its button.');
  }
}

export async function openTab(context: StepContext, { ref, text }: Step): Promise<void> {
  const { browser, permit } = context.options;
  const address = text ?? (await context.inspect(await context.target(ref, /link/))).href;
  const url = URL.parse(address ?? '', context.tab.url);
  if (!address || !url) throw new KeyporterError('invalid_request', "Give a URL as text, or a link's ref.");
  const refusal = permit({ kind: 'follow', url });
  if (refusal) throw refusal;
  browser.switchTo(await browser.openTab({}));
  await context.tab.goto(url);
}
