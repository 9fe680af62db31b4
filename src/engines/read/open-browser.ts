import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { PageSigns } from '../../contract/session.ts';
import type { Step } from '../../contract/steps.ts';
import { hasSameTerms, type Lease } from '../../core/lease/lease.ts';
import type { Span } from '../../core/redact/span.ts';
import { actionFailed } from '../chromium/failures.ts';
import type { Tab } from '../chromium/tab.ts';
import type { Engines } from '../engines.ts';
import { drawnSigns } from '../session/drawn-signs.ts';
import { isWallFor, pageProblem } from '../session/problems.ts';
import { ApprovalNeeded } from '../session/run-writes.ts';
import { SitePage } from '../session/site-page.ts';
import type { AnnotatedScreenshot, Annotations } from '../view/annotating.ts';
import type { ListedTab } from '../view/notes.ts';
import type { Screenshot } from '../view/screenshot.ts';
import type { PageView, StepGuide } from '../view/view.ts';
import { AgentPage, type RunMemory } from './agent-page.ts';
import { arrive, isSignedIn, renewAt, type Seen, type Take } from './arrive.ts';
import { CONFIRMED, confirmIfAsked, standsAtConfirmation } from './confirming.ts';
import { learnSources, nameSources } from './data-sources.ts';
import { sessionGaps } from './session-gaps.ts';

/** A page as the agent is shown it, with the reason why its steps stopped, if they did. */
export interface Shown extends Outcome {
  siteId: string;
  /** Missing if the page is withheld. */
  signs?: PageSigns;
  /** The weightiest thing that its steps sent. */
  sent?: (typeof SENT)[number];
  /** The site has failed to give data that the page asked for. */
  isPartial?: boolean | undefined;
}

export const SENT = ['nothing', 'reads', 'writes'] as const;

interface Outcome extends PageView {
  done?: number;
  error?: KeyporterError;
  link?: string | undefined;
}

const ENTERING = new Set<Step['action']>(['type', 'append', 'replace', 'keys', 'select', 'upload']);
const LEAVING = new Set<Step['action']>(['back', 'tab', 'close_tab']);

/** The advanced engine: one run's window on one site. Every call comes with a fresh lease, and one at a time. */
export class OpenBrowser {
  readonly #engines: Engines;
  readonly #page: SitePage;
  readonly #agent: AgentPage;

  private constructor(engines: Engines, page: SitePage, memory: RunMemory) {
    this.#engines = engines;
    this.#page = page;
    this.#agent = new AgentPage(page, memory);
  }

  static async start(engines: Engines, lease: Lease, memory: RunMemory): Promise<OpenBrowser> {
    if (lease.site.engine === 'basic') {
      throw new KeyporterError(
        'needs_browser',
        `${lease.site.name} is set to the basic engine, which has no browser. Use authenticated_fetch, or ask its ` +
          `owner for \`keyporter site edit ${lease.site.id} --engine auto\`.`,
      );
    }
    return new OpenBrowser(engines, await SitePage.open(engines, lease, 'run'), memory);
  }

  /** The lease of the latest call. */
  get lease(): Lease {
    return this.#page.lease;
  }

  get closed(): boolean {
    return this.#page.closed;
  }

  get hasDraft(): boolean {
    return this.#page.hasDraft;
  }

  get holdsWrite(): boolean {
    return this.#page.gate.held.waiting.length > 0;
  }

  get tabs(): ListedTab[] {
    return this.closed ? [] : this.#page.browser.tabs.map((tab) => ({ tab, url: this.lease.redactor.url(tab.url) }));
  }

  get tab(): Tab {
    return this.#page.browser.tab;
  }

  /** Whether this browser can go on under a new lease, which then replaces the last. */
  accept(lease: Lease): boolean {
    const fits =
      !this.closed && lease.session === this.lease.session && hasSameTerms(this.lease, lease.site, lease.reach);
    // Signed-out state never gets a new generation but by `agent reset`, which this browser must not outlive.
    if (!fits || (!lease.signedIn && lease.session.current?.generation !== this.#page.generation)) return false;
    this.#page.continueUnder(lease);
    return true;
  }

  /** If it fails, the browser is closed unless it still shows the page that it had: any other may be a wall, or off limits. */
  open(find?: string): Promise<Shown> {
    const page = this.#page;
    const { mainFrame } = page.browser.tab;
    const had = page.browser.tab.url.startsWith('http') ? mainFrame.documentId : undefined;
    return page.busyWith(async () => {
      try {
        const shown = await this.#arrive(find);
        page.hasEntries &&= mainFrame.documentId === had;
        return shown;
      } catch (error) {
        // Chromium's error page comes a moment after the error.
        if (had !== undefined && !this.closed) await page.browser.tab.settle().catch(() => undefined);
        const hasLeft = had === undefined ? !(error instanceof ApprovalNeeded) : mainFrame.documentId !== had;
        if (hasLeft && !(error instanceof ApprovalNeeded && error.request.kind === 'confirm')) void this.close();
        throw error;
      }
    });
  }

  /** Like `open`, in a new tab. If it fails, that tab is closed and the others stay as they were. */
  openTab(): Promise<Shown> {
    const { browser } = this.#page;
    const before = browser.tab;
    return this.#page.busyWith(async () => {
      const tab = await browser.addTab();
      browser.switchTo(tab);
      return this.#arrive().catch(async (error) => {
        browser.switchTo(before);
        await tab.close();
        throw error;
      });
    });
  }

  read(find?: string): Promise<Shown> {
    return this.#inPage(this.#snapshot(find), 0);
  }

  /** @param whole Shows the whole page, not only what changed. */
  async act(steps: Step[], signal: AbortSignal, whole = false, guide?: StepGuide): Promise<Shown> {
    const page = this.#page;
    if (standsAtConfirmation(page) && !LEAVING.has(steps[0]?.action ?? 'wait')) return this.#inPlaceOf(steps);
    await this.#engines.pace.take(this.lease.site);
    const { tab } = page.browser;
    const had = tab.mainFrame.documentId;
    const enters = steps.map(({ action }) => ENTERING.has(action));
    page.hasEntries ||= enters.includes(true);
    const take = (): Promise<Outcome> =>
      page.inTurn(() => this.#agent.take((view) => view.act(steps, signal, whole, guide)));
    const shown = await this.#inPage(take, steps.length);
    // What was entered has been sent or left behind if its page is gone.
    if (tab.mainFrame.documentId !== had && !shown.error && !enters.at(-1)) page.hasEntries = false;
    return shown;
  }

  screenshot(keptOut?: (text: string) => Span[]): Promise<Screenshot> {
    return this.#page.busyWith(() => this.#agent.take((view) => view.screenshot(keptOut)));
  }

  annotated(annotations: Annotations): Promise<AnnotatedScreenshot> {
    return this.#page.busyWith(() => this.#agent.take((view) => view.annotated(annotations)));
  }

  close(): Promise<void> {
    return this.#page.close();
  }

  /** No step is taken in a confirmation, nor right after it: the site may do by itself what they were meant to. */
  async #inPlaceOf(steps: Step[]): Promise<Shown> {
    const shown = await this.read();
    if (!shown.error && steps.every(({ action }) => action === 'wait')) return shown;
    const error = shown.error ?? actionFailed('These steps were not taken, since the page has moved on meanwhile.');
    return { ...shown, done: 0, error };
  }

  async #arrive(find?: string): Promise<Shown> {
    const page = this.#page;
    const { url } = this.lease;
    const goto = (): Promise<void> => this.#agent.view.leaving(() => page.goto(url));
    await page.gate.learnKinds();
    const seen = await arrive(this.#engines, page, url, this.#snapshot(find), goto);
    const withheld = await this.#leaveIfWithheld();
    if (withheld) throw withheld;
    const shown = await this.#withReceipts(this.#present(seen), 0);
    const sources = await nameSources(this.#engines, page, await learnSources(page), shown.blocks);
    return { ...shown, notes: [...shown.notes, ...sessionGaps(page), ...sources] };
  }

  #snapshot(find?: string): Take<PageView> {
    return () => this.#agent.take((view) => view.snapshot(find));
  }

  #inPage(take: Take<Outcome>, steps: number): Promise<Shown> {
    const page = this.#page;
    const { url } = page.browser.tab;
    const before = new URL(url.startsWith('http') ? url : this.lease.site.url);
    return page.busyWith(async () => {
      page.beginStep();
      await page.gate.learnKinds();
      const { reads } = page.gate;
      const value = await take();
      const signs = await drawnSigns(page);
      const shown = (await isSignedIn(this.#engines, page, signs))
        ? await this.#pastConfirmation(value, signs)
        : renewed(this.#present(await renewAt(this.#engines, page, before, this.#snapshot())), value);
      return this.#withReceipts(shown, steps, page.gate.reads > reads);
    });
  }

  async #pastConfirmation(value: Outcome, signs: PageSigns): Promise<Shown> {
    const page = this.#page;
    const { lease } = this;
    const confirmed = await confirmIfAsked(this.#engines, page, signs).catch(asRefusal);
    const error = confirmed instanceof KeyporterError ? confirmed : await this.#leaveIfWithheld();
    if (error) return { ...value, title: '', blocks: [], whole: false, error, siteId: lease.site.id };
    if (!confirmed) return shownOn(lease, value, signs);
    const now = this.#present({ value: await this.#snapshot()(), signs: await drawnSigns(page) });
    return { ...value, ...now, notes: [CONFIRMED, ...now.notes] };
  }

  async #leaveIfWithheld(): Promise<KeyporterError | undefined> {
    const { tab } = this.#page.browser;
    const withheld = await this.#engines.confirmations.judgePage(this.lease, new URL(tab.url));
    if (withheld) await tab.blank();
    return withheld;
  }

  async #withReceipts(shown: Shown, steps: number, hasRead = true): Promise<Shown> {
    const { receipts, held } = this.#page.gate;
    // An allowed write may have set off the next, which is then what the call waits on.
    const error = shown.error ?? (await receipts.takeFailure(({ isHeld, step }) => isHeld && step !== undefined));
    const { notes, hasSent, isPartial } = await receipts.take(steps);
    const told = [error?.message, ...notes].join();
    const asked = await Promise.all(
      held.waiting.map(({ name, asked }) =>
        asked.then(
          ({ request }) => ({ name, ...request }),
          () => [],
        ),
      ),
    );
    const waiting = asked
      .flat()
      .filter(({ link }) => !told.includes(link))
      .map(({ name, link }) => `${name} still waits for a person at ${link} .`);
    return {
      ...shown,
      ...(error && { error }),
      notes: [...notes, ...shown.notes, ...waiting],
      standing: [...shown.standing, ...waiting],
      isPartial,
      sent: hasSent ? 'writes' : hasRead ? 'reads' : 'nothing',
    };
  }

  #present({ signs, value }: Seen<PageView>): Shown {
    const { lease } = this;
    // A signed-out agent that may act and asks for a sign-in page, say to test it, gets that page.
    const askedForIt = !lease.signedIn && lease.reach.access !== 'read' && !signs.moved && signs.status < 400;
    // A run with an account of its own is there to meet such pages as any new user does.
    const isNewcomer = !lease.signedIn && this.#agent.memory.account !== undefined && !signs.blocked;
    const unfit = signs.challenge || (isWallFor(lease, signs) && !askedForIt && !isNewcomer);
    const problem = this.#agent.offLimits(signs) ?? (unfit ? pageProblem(lease, signs) : undefined);
    if (problem) throw problem;
    return shownOn(this.lease, value, signs);
  }
}

function shownOn({ site }: Lease, outcome: Outcome, signs: PageSigns): Shown {
  const { status } = signs;
  const notes = status >= 400 ? [`The site answered HTTP ${status}.`, ...outcome.notes] : outcome.notes;
  return { ...outcome, notes, signs, siteId: site.id };
}

/** The agent decides whether to send its steps again: the gateway cannot know whether the site acted on them. */
function renewed(shown: Shown, { done, error }: Outcome): Shown {
  const steps = done ? 'Your steps were not repeated and may not have taken effect: check, then send them again. ' : '';
  const detail = `The session had ended and was renewed. ${steps}This is the page as it is now.`;
  const notes = error instanceof ApprovalNeeded ? [error.message, ...shown.notes] : shown.notes;
  return { ...shown, notes, error: new KeyporterError('session_renewed', detail) };
}
