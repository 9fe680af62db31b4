import type { KeyporterError } from '../../contract/errors.ts';
import type { Redactor } from '../../redact/redactor.ts';
import { type Dialog, type DialogAnswer, declineDialog } from '../dialogs.ts';
import type { SiteBrowser } from '../site-browser.ts';
import { excerpt, firstFew } from './control-text.ts';

const MOST_NOTES = 20;
const LONGEST_MESSAGE = 500;
const LONGEST_URL = 120;
const ORIGINS_SHOWN = 3;

/** What happens around a page, in words, until an agent is told. */
export class Notes {
  /** While steps run, a question from the page waits for the agent. At other times nobody is there to answer it. */
  holdsQuestions = false;
  readonly #browser: SiteBrowser;
  readonly #redactor: Redactor;
  readonly #notes = new Set<string>();
  readonly #blockedOrigins = new Set<string>();
  #sawAlert = false;

  constructor(browser: SiteBrowser, redactor: Redactor) {
    this.#browser = browser;
    this.#redactor = redactor;
    browser.onDialog = (dialog) => this.#answer(dialog);
  }

  add(note: string): void {
    if (this.#notes.size < MOST_NOTES) this.#notes.add(note);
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
    const blockedPage = refusals.find(({ kind }) => kind === 'page');
    const untold = refusals.filter(({ kind, origin }) => kind !== 'page' && !this.#blockedOrigins.has(origin));
    const origins = [...new Set(untold.map(({ origin }) => origin))];
    for (const origin of origins) if (this.#blockedOrigins.size < 1000) this.#blockedOrigins.add(origin);
    const [first] = untold;
    if (first)
      this.add(
        this.#redactor.url(`Requests to ${firstFew(origins, ORIGINS_SHOWN)} were blocked: ${first.error.message}`),
      );
    return blockedPage?.error;
  }

  tabList(): string {
    const { tabs, tab: current } = this.#browser;
    const entries = tabs.map(
      (tab, place) =>
        `${place + 1} ${tab === current ? '(this one)' : excerpt(this.#redactor.url(tab.url), LONGEST_URL)}`,
    );
    return `Tabs: ${entries.join(', ')}.`;
  }

  /** Everything since the last call, and what still holds. */
  take(): string[] {
    const browser = this.#browser;
    const blockedPage = this.takeBlockedPage();
    if (blockedPage) this.add(this.#redactor.url(blockedPage.message));
    if (browser.takeFileChoosers().length > 0)
      this.add('That asks for a file. Use upload on it, with the handle of a download.');
    const notes = [...this.#notes];
    this.#notes.clear();
    if (browser.tabs.length > 1) notes.push(this.tabList());
    const { open } = browser.tab.dialogs;
    if (open)
      notes.push(`The page waits on a ${open.type} dialog: ${this.#quote(open)}. Answer with accept or dismiss.`);
    return notes;
  }

  #answer(dialog: Dialog): DialogAnswer | undefined {
    const isQuestion = dialog.type === 'confirm' || dialog.type === 'prompt';
    if (isQuestion && this.holdsQuestions) return undefined;
    if (isQuestion) this.add(`A ${dialog.type} dialog was dismissed: ${this.#quote(dialog)}`);
    else
      this.add(
        dialog.type === 'alert'
          ? `Alert: ${this.#quote(dialog)}`
          : 'The page warned of unsaved changes as it was left.',
      );
    this.#sawAlert = !isQuestion;
    return declineDialog(dialog);
  }

  #quote({ message }: Dialog): string {
    return excerpt(this.#redactor.text(message), LONGEST_MESSAGE);
  }
}
