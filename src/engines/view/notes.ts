import type { KeyporterError } from '../../contract/errors.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { type Dialog, type DialogAnswer, declineDialog } from '../chromium/dialogs.ts';
import { Recent } from '../chromium/recent.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { Tab } from '../chromium/tab.ts';
import { excerpt, firstFew } from './control-text.ts';

const MOST_NOTES = 20;
const LONGEST_MESSAGE = 500;
const LONGEST_URL = 120;
const ORIGINS_SHOWN = 3;

function quote({ message }: Dialog, redactor: Redactor): string {
  return excerpt(redactor.text(message), LONGEST_MESSAGE);
}

function answeredNote(dialog: Dialog, redactor: Redactor): string {
  if (dialog.type === 'beforeunload') return 'The page warned of unsaved changes as it was left.';
  return `${dialog.type === 'alert' ? 'Alert' : `A ${dialog.type} dialog was dismissed`}: ${quote(dialog, redactor)}`;
}

export interface ListedTab {
  tab: Tab;
  /** Masked. */
  url: string;
}

function openNote(dialog: Dialog, redactor: Redactor): string {
  if (dialog.type === 'beforeunload')
    return 'The page warns of unsaved changes. Use accept to leave it, or dismiss to stay.';
  return `The page waits on a ${dialog.type} dialog: ${quote(dialog, redactor)}. Use accept or dismiss.`;
}

/** What happens around a page, until an agent is told. It is masked only then, when the most secrets are known. */
export class Notes {
  /** What waits for the agent's answer: any question while steps run, and a warning of unsaved changes as it leaves. */
  holds: 'questions' | 'warnings' | 'nothing' = 'nothing';
  readonly #listTabs: (() => ListedTab[]) | undefined;
  readonly #browser: SiteBrowser;
  readonly #notes = new Recent<string>();
  readonly #answered = new Recent<Dialog>();
  /** Blocked assets are told of once, or every result of a page with trackers would repeat them. */
  #toldOrigins = new Set<string>();
  #sawAlert = false;
  /** The tab that the agent last heard of as the current one, and the popup that has been followed since. */
  #told: Tab | undefined;
  #popup: Tab | undefined;

  constructor(browser: SiteBrowser, listTabs?: () => ListedTab[]) {
    this.#listTabs = listTabs;
    this.#browser = browser;
    browser.onDialog = (dialog) => this.#answer(dialog);
  }

  add(note: string): void {
    this.#notes.add(note);
  }

  notePopup(popup: Tab): void {
    this.#popup = popup;
  }

  /** For a tab that the agent has closed itself. */
  forgetTab(tab: Tab): void {
    if (this.#told === tab) this.#told = undefined;
  }

  /** Whether an alert has come and gone, for a step that was planned to accept it. */
  takeAlert(): boolean {
    const saw = this.#sawAlert;
    this.#sawAlert = false;
    return saw;
  }

  /** Notes what the guard has blocked. A blocked page is returned instead, as it fails the step that asked for it. */
  takeBlockedPage(): KeyporterError | undefined {
    const refusals = this.#browser.takeRefusals();
    const assets = refusals.filter(({ kind }) => kind !== 'page');
    const untold = assets.find(({ origin }) => !this.#toldOrigins.has(origin));
    if (untold) {
      this.#toldOrigins = new Set(assets.map(({ origin }) => origin));
      this.add(`Requests to ${firstFew([...this.#toldOrigins], ORIGINS_SHOWN)} were blocked: ${untold.error.message}`);
    }
    return refusals.find(({ kind }) => kind === 'page')?.error;
  }

  /** Notes what the guard has blocked that no step asked for. */
  noteBlocked(): void {
    const blockedPage = this.takeBlockedPage();
    if (blockedPage) this.add(blockedPage.message);
  }

  /** Everything since the last call, and what holds at this moment. */
  take(redactor: Redactor): { events: string[]; standing: string[] } {
    const { tab } = this.#browser;
    const tabs = this.#listTabs?.() ?? this.#browser.tabs.map((each) => ({ tab: each, url: redactor.url(each.url) }));
    this.noteBlocked();
    if (this.#browser.takeFileChoosers().length > 0) this.add('That asks for a file. Use upload on it.');
    if (this.#browser.takePasskeyPrompts().length > 0)
      this.add(
        'The page asked for a passkey, and was refused: agents can neither use nor make one. That takes a person.',
      );
    const standing = this.#popup === tab ? ['A new tab opened, and this is it.'] : [];
    if (this.#popup && this.#popup !== tab)
      this.add(`A new tab opened${this.#popup.closed ? ', and has closed again' : ''}.`);
    if (this.#told?.closed) this.add('The tab that you were in has closed.');
    [this.#told, this.#popup] = [tab, undefined];
    const answered = this.#answered.take().map((dialog) => answeredNote(dialog, redactor));
    const events = [...answered, ...this.#notes.take().map((note) => redactor.url(note))];
    const nameOf = (each: ListedTab): string => (each.tab === tab ? '(this one)' : excerpt(each.url, LONGEST_URL));
    if (tabs.length > 1)
      standing.push(`Tabs: ${tabs.map((each, place) => `${place + 1} ${nameOf(each)}`).join(', ')}.`);
    const { open } = tab.dialogs;
    if (open) standing.push(openNote(open, redactor));
    return { events: [...new Set(events)].slice(-MOST_NOTES), standing };
  }

  #answer(dialog: Dialog): DialogAnswer | undefined {
    const isQuestion = dialog.type === 'confirm' || dialog.type === 'prompt';
    if (dialog.type === 'beforeunload' ? this.holds !== 'nothing' : isQuestion && this.holds === 'questions')
      return undefined;
    this.#answered.add(dialog);
    this.#sawAlert = !isQuestion;
    return declineDialog(dialog);
  }
}
