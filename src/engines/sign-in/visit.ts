import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { declineDialog } from '../chromium/dialogs.ts';
import type { Exchange } from '../chromium/exchanges.ts';
import { pageGone } from '../chromium/failures.ts';
import type { Refusal } from '../chromium/outlet.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Tab } from '../chromium/tab.ts';
import { signInScript, unlessGone } from './frames.ts';
import { PasskeyUse } from './passkey-use.ts';
import { pushAwaitedBy } from './push.ts';
import { isTrusted, lookAt, type SeenControl, type SeenForm, type Sight } from './sight.ts';
import type { SignInTask } from './task.ts';
import type { Line, Press } from './view.ts';

/** How long a page with nothing under way may take to show something, as by a timer of its own. */
export const LATE_MS = 3000;
const SLOWEST_ANSWER_MS = 30_000;
const POLL_MS = 50;
const MOST_RELOADS_IN_A_LOOK = 10;

/** The browser as one sign-in uses it: it follows popups, and remembers what happened between two looks. */
export class Visit {
  readonly browser: SiteBrowser;
  readonly task: SignInTask;
  /** What has been asked of the site and its sign-in origins in this step. */
  exchanges: Exchange[] = [];
  /** The navigations that were refused, and the requests that were blocked for carrying the password. */
  readonly refusals: Refusal[] = [];
  /** Whether a passkey prompt was cancelled in this step. */
  passkeyAsked = false;
  readonly passkey: PasskeyUse | undefined;
  /** Whether the password, or a passkey's signature, may have reached the site. */
  submitted = false;
  /** Where the password was asked for. */
  formUrl: URL | undefined;
  readonly #startedAt = timestamp();
  #firstSentAt: string | undefined;
  readonly #home: Tab;
  readonly #onDialog: SiteBrowser['onDialog'];
  #alerts: Line[] = [];
  #stepDocument = '';

  constructor(browser: SiteBrowser, task: SignInTask) {
    this.browser = browser;
    this.task = task;
    this.#home = browser.tab;
    this.passkey = task.passkey && new PasskeyUse(this, task.passkey);
    this.#onDialog = browser.onDialog;
    browser.onDialog = (dialog) => {
      if (dialog.message) this.#alerts.push({ text: dialog.message, error: true });
      return declineDialog(dialog);
    };
  }

  get inPopup(): boolean {
    return this.browser.tab !== this.#home;
  }

  /** When the site was first given a form. Mail from before then is no answer to this sign-in. */
  get askedAt(): string {
    return this.#firstSentAt ?? this.#startedAt;
  }

  /** The request that sent this step's form. A page that hashes the password first is judged by its first write. */
  get submission(): Exchange | undefined {
    return this.exchanges.find((each) => each.carriedSecret) ?? this.exchanges.find((each) => each.method !== 'GET');
  }

  /** Waits for the page to settle, and describes it. */
  async look(): Promise<Sight> {
    for (let round = 0; round < MOST_RELOADS_IN_A_LOOK; round++) {
      const tab = await this.settle();
      const sight = await lookAt(tab, this.task);
      if (!sight || tab.activity.loading || tab !== this.browser.tab) continue;
      if (await this.passkey?.answer(sight)) continue;
      return { ...sight, lines: [...this.#alerts, ...sight.lines] };
    }
    throw pageGone();
  }

  /** Looks until `done` holds or the time is up, and gives the last sight. A page without scripts is not waited for. */
  async lookUntil(from: Sight, done: (sight: Sight) => boolean | Promise<boolean>, withinMs = LATE_MS): Promise<Sight> {
    const deadline = performance.now() + withinMs;
    let sight = from;
    while (sight.lively && !(await done(sight)) && performance.now() < deadline) {
      await sleep(POLL_MS, undefined, { signal: this.task.signal });
      sight = await this.look();
    }
    return sight;
  }

  /** Gives the page once it shows no CAPTCHA, or nothing. Some pass a browser by themselves; none is ever touched. */
  async outwait(from: Sight): Promise<Sight | undefined> {
    const passed = ({ challenge, form }: Sight): boolean => !challenge && !form?.captcha;
    const after = await this.lookUntil(from, passed, 2 * LATE_MS);
    return passed(after) ? after : undefined;
  }

  /** Gives the tab in which the sign-in goes on, once it is quiet. */
  async settle(): Promise<Tab> {
    for (;;) {
      this.task.signal.throwIfAborted();
      const { tab } = this.browser;
      await this.#settleOrWaitsForPhone(tab);
      const popup = this.browser.takePopups().at(-1);
      if (popup) this.browser.switchTo(popup);
      this.#collect();
      if (tab === this.browser.tab) return tab;
    }
  }

  /** Loads a page in the first tab. If it is refused or cannot be reached, gives nothing. */
  async open(url: URL): Promise<Sight | undefined> {
    await this.leavePopups();
    this.beginStep();
    const { tab } = this.browser;
    // Going to another fragment of the same page would load nothing.
    if (url.hash && tab.url.split('#')[0] === url.href.split('#')[0])
      await tab.send('Page.navigate', { url: 'about:blank' });
    try {
      await tab.goto(url);
    } catch (error) {
      if (!(error instanceof KeyporterError) || error.code.startsWith('browser_')) throw error;
      this.#collect();
      return undefined;
    }
    return this.look();
  }

  async press({ frame, documentId, id, purpose }: SeenControl): Promise<Sight> {
    if (purpose === 'use_passkey') this.passkey?.noteSought();
    this.beginStep();
    return this.finishPress(await unlessGone(frame.call(signInScript, 'aimAtControl', documentId, id)));
  }

  /** Starts afresh the record of requests, alerts and prompts. */
  beginStep(): void {
    this.#alerts = [];
    this.passkeyAsked = false;
    this.#stepDocument = this.browser.tab.mainFrame.documentId;
    this.exchanges = [];
    this.browser.takeExchanges();
  }

  /** Does what the page code left to real input, and looks at what came of it. */
  async finishPress(press: Press | undefined): Promise<Sight> {
    const { tab } = this.browser;
    if (press === 'enter') await tab.keyboard.press('Enter');
    else if (typeof press === 'object') await tab.mouse.click(press);
    const sight = await this.look();
    if (!this.#awaitsAnswer(sight)) return sight;
    await this.lookUntil(sight, (now) => !this.#awaitsAnswer(now), SLOWEST_ANSWER_MS);
    return this.look();
  }

  /** Sends a form by its button, or by Enter in its last field. Gives nothing if it is no longer the same form. */
  async submit(
    { frame, expected }: SeenForm,
    aim: 'aimAtSubmit' | 'aimAtField' = 'aimAtSubmit',
  ): Promise<Sight | undefined> {
    if (expected.kind !== 'code') this.#firstSentAt ??= timestamp();
    const press = await unlessGone(frame.call(signInScript, aim, expected));
    if (press && expected.kind === 'password') this.submitted = true;
    return press && this.finishPress(press);
  }

  async leavePopups(): Promise<void> {
    while (this.inPopup && !this.#home.closed) await this.browser.tab.close();
  }

  /** Takes secrets out of every page that is still open. */
  async clear(how: 'clearTyped' | 'clearPasswords'): Promise<void> {
    const frames = this.browser.tabs.flatMap((tab) => tab.frames());
    await Promise.allSettled(frames.map((frame) => frame.call(signInScript, how)));
  }

  close(): void {
    this.passkey?.close();
    this.browser.onDialog = this.#onDialog;
  }

  /** A page that reloads itself until a phone answers never comes to rest. */
  async #settleOrWaitsForPhone(tab: Tab): Promise<void> {
    const settled = unlessGone(tab.settle()).then(() => true);
    const documents = new Set([tab.mainFrame.documentId]);
    while (!(await Promise.race([settled, sleep(2 * POLL_MS)]))) {
      if (tab.activity.loading || documents.has(tab.mainFrame.documentId)) continue;
      documents.add(tab.mainFrame.documentId);
      const sight = await lookAt(tab, this.task);
      if (sight?.sparse && pushAwaitedBy(sight, this.task.redactor)) return;
    }
  }

  /** Settling gives up on a slow request, taking it for a long poll. The one that sent a form is not. */
  #awaitsAnswer({ form }: Sight): boolean {
    const { submission } = this;
    const sameDocument = this.browser.tab.mainFrame.documentId === this.#stepDocument;
    return (
      sameDocument &&
      !!submission &&
      submission.status === undefined &&
      (submission.carriedSecret || !!form || this.passkey?.fate === 'signed')
    );
  }

  #collect(): void {
    this.exchanges.push(...this.browser.takeExchanges().filter(({ url }) => isTrusted(new URL(url).origin, this.task)));
    this.submitted ||= this.exchanges.some(({ carriedSecret }) => carriedSecret);
    this.refusals.push(...this.browser.takeRefusals().filter(({ kind, secret }) => secret || kind !== 'asset'));
    if (this.browser.takePasskeyPrompts().length > 0) this.passkeyAsked = true;
  }
}
