import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { actionFailed, PageGoneError } from '../chromium/failures.ts';
import type { Tab } from '../chromium/tab.ts';
import { oneLine } from '../readable/escape.ts';
import { targetNamed } from './naming.ts';
import { answerTo, isObstacle } from './obstacles.ts';
import { inPage } from './page-calls.ts';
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

/** Tells whether the element with a ref or a name shows. One that has a ref counts for as long as it is there, whatever it reads. */
async function watchElement(context: StepContext, ref: string): Promise<() => Promise<boolean>> {
  const given = /^@?(e\d+)$/.exec(ref.trim())?.[1];
  if (!given) {
    // A name that several elements have is refused, and they show.
    return async () => Boolean(await targetNamed(await context.snapshot(), ref).catch(() => true));
  }
  const target = context.options.refs.targetOf(given, context.tab.frames());
  if (!target || isObstacle(await answerTo(target.frame.call(inPage, 'watchElement', target.address))))
    return async () => false;
  return async () => (await answerTo(target.frame.call(inPage, 'isWatchedShown'))) === true;
}

/** Waits for a text or an element to come or go. Without either it only lets the page come to rest, as every step does. */
export async function wait(context: StepContext, { ref = '', text = '', gone = false }: Step): Promise<void> {
  const hasText = oneLine(text) !== '';
  if (!hasText && !ref.trim()) {
    if (gone) throw new KeyporterError('invalid_request', 'Say what must be gone: a text, or a ref.');
    return;
  }
  const isShown = hasText
    ? async () => shows(await context.snapshot(), text, context.options.redactor)
    : await watchElement(context, ref);
  // A popup may close as it is looked at. Then it is its opener that counts.
  const unlessClosed = (error: unknown): Promise<boolean> =>
    error instanceof PageGoneError ? isShown() : Promise.reject(error);
  const what = hasText ? 'text' : 'element';
  const deadline = performance.now() + WAIT_MS;
  let hasWaited = false;
  for (; (await isShown().catch(unlessClosed)) === gone; hasWaited = true) {
    if (performance.now() > deadline) {
      const outcome = gone ? 'was still there after' : 'did not appear within';
      throw actionFailed(`The ${what} ${outcome} ${WAIT_MS / 1000} s. Read the page, or wait again.`);
    }
    await context.pause(POLL_MS);
  }
  // It may have been misspelt.
  if (gone && !hasWaited) context.notes.add(`The ${what} was not there when the wait began.`);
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
  const tab = text ? tabNumbered(context, text) : context.tab;
  context.notes.forgetTab(tab);
  await tab.close();
}

export async function answerDialog(context: StepContext, { action, text }: Step): Promise<void> {
  const { dialogs } = context.tab;
  if (dialogs.open) await dialogs.answer({ accept: action === 'accept', text });
  else if (!context.notes.takeAlert()) {
    throw actionFailed('No browser dialog is open. For a dialog drawn in the page, click its button.');
  }
}

/** The part of `open_tab` that needs this page. The run opens the address, as it may be another site's. */
export async function findLink(context: StepContext, { ref }: Step): Promise<void> {
  const { href } = await context.inspect(await context.target(ref, /link/));
  if (!href) throw actionFailed('The element is no link with an address. Click it, or give a URL as text.');
  context.link = (await context.redactor()).url(href);
}
