import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { KeyporterError } from '../../contract/errors.ts';
import { concernsTabs } from '../../contract/procedure.ts';
import type { Step } from '../../contract/steps.ts';
import { judgeAgain, type Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { isPath } from '../../core/policy/url.ts';
import type { Span } from '../../core/redact/span.ts';
import type { Engines } from '../../engines/engines.ts';
import type { Replay } from '../../engines/procedures/replay.ts';
import { RunMemory } from '../../engines/read/agent-page.ts';
import { OpenBrowser, SENT, type Shown } from '../../engines/read/open-browser.ts';
import { ApprovalNeeded } from '../../engines/session/run-writes.ts';
import { noSuchTab } from '../../engines/view/moving.ts';
import type { ListedTab } from '../../engines/view/notes.ts';
import type { Screenshot } from '../../engines/view/screenshot.ts';

/** So that one run cannot take every place in the pool. The site that it used longest ago makes room, unless it has a draft. */
const MOST_PER_RUN = 8;
const ONLY_LOOK: Step = { action: 'wait' };
const NO_WRITE = { nothing: 'Nothing was sent.', reads: 'Nothing was sent but reads.', writes: undefined };

type Leasing = (siteId: string) => Promise<Lease>;
/** With a URL it is for a new tab, and the site is the one to prefer. */
type StepLeasing = (siteId: string | undefined, url?: string) => Promise<Lease>;

/** A run's windows, one for each site. Their calls take turns, and go to the tab that was opened or chosen last. */
export class RunBrowsers {
  readonly #engines: Engines;
  readonly memory = new RunMemory();
  /** By site id, in the order in which their tabs are numbered. */
  readonly #open = new Map<string, OpenBrowser>();
  readonly #inTurn = pLimit(1);
  /** The sites in the order of their last use, the current one last. */
  #used: string[] = [];
  #closings = 0;
  /** The last call for steps, if it ended on a write that waits. */
  #halted: { steps: Step[]; done: number; id: string } | undefined;

  /** The last step of the last procedure that went through. */
  #replayed: unknown;

  constructor(engines: Engines) {
    this.#engines = engines;
    this.memory.listTabs = () => this.#tabs();
  }

  get size(): number {
    return this.#open.size;
  }

  /** The address of the current site. */
  get siteUrl(): URL | undefined {
    const site = this.#open.get(this.#used.at(-1) ?? '')?.lease.site;
    return site && new URL(site.url);
  }

  /** Opens the lease's URL, in the site's browser if this run has one. */
  open(leasing: () => Promise<Lease>, find?: string): Promise<Shown> {
    return this.#inTurn(() => this.#enter(leasing, (browser) => this.#load(browser, find)));
  }

  /**
   * Takes a procedure's steps with no other call in between. It begins in a window where nothing has been entered and
   * no other tab is open, unless it goes on after a write that was held.
   */
  replay(lease: Lease, replay: Replay, goesOn: boolean, signal: AbortSignal): Promise<Shown> {
    const { writes } = this.memory;
    const leasing = async (): Promise<Lease> => lease;
    const take = async (browser: OpenBrowser, opened?: Shown): Promise<Shown> => {
      const earlier = opened?.sent === 'writes' || opened?.isPartial ? eventsOf(opened) : [];
      const { steps, guide } = replay.rest();
      const shown = await browser.act(steps, signal, true, guide);
      if (!shown.error) this.#replayed = this.memory.trail.steps.at(-1);
      return { ...shown, notes: [...earlier, ...shown.notes], isPartial: opened?.isPartial || shown.isPartial };
    };
    const begin = async (browser: OpenBrowser): Promise<Shown> => {
      const opened = await this.#load(browser);
      if ((opened.signs?.status ?? 0) < 400 && !opened.error) return take(browser, opened);
      return {
        ...opened,
        error: opened.error ?? new KeyporterError('procedure_stopped', 'The site gave an error page.'),
      };
    };
    return this.#inTurn(async () => {
      if (!goesOn && this.#open.get(lease.site.id)?.holdsWrite)
        throw new KeyporterError(
          'conflict',
          'A write on this site waits for a person. Wait for that, or close the browser.',
        );
      if (!goesOn && !this.#isUntouched(lease)) this.#close(lease.site.id);
      writes.script = replay;
      try {
        return await (goesOn ? this.#current(leasing).then(take) : this.#enter(leasing, begin));
      } finally {
        writes.script = undefined;
      }
    });
  }

  /** The address of the current tab, masked, if the run's last steps were taken on its site. */
  get trailEnd(): string | undefined {
    const browser = this.#open.get(this.memory.trail.siteId ?? '');
    return browser && !browser.closed ? browser.lease.redactor.url(browser.tab.url) : undefined;
  }

  /** Works in the current window, under a fresh lease for its site. */
  use<T>(leasing: Leasing, work: (browser: OpenBrowser) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => work(await this.#current(leasing)));
  }

  /** Carries out steps, each under a lease for the site that it is on. Those that concern tabs may lead to another. */
  act(leasing: StepLeasing, steps: Step[], signal: AbortSignal): Promise<Shown> {
    return this.#inTurn(async () => {
      if (steps.some(({ action }) => concernsTabs(action))) this.memory.trail.spoil('some of them open or change tabs');
      const skipped = this.#alreadyTaken(steps);
      const left = skipped === 0 ? steps : [ONLY_LOOK, ...steps.slice(skipped)];
      const shown = await this.#actInStretches(leasing, left, signal);
      const done = shown.done === undefined || skipped === 0 ? shown.done : shown.done + skipped - 1;
      const { error, sent } = shown;
      this.#halted = error instanceof ApprovalNeeded ? { steps, done: done ?? 0, id: error.request.id } : undefined;
      const lead =
        skipped > 0
          ? 'The steps up to the write that was allowed were not taken again.'
          : !error && sent && NO_WRITE[sent];
      return { ...shown, ...(done !== undefined && { done }), notes: lead ? [lead, ...shown.notes] : shown.notes };
    });
  }

  /** Whether the latest call in an open browser was the one with this lease. */
  wasUsedUnder(lease: Lease): boolean {
    return this.#open.get(lease.site.id)?.lease === lease;
  }

  /** A picture to store, of what that call left. See `AgentView.screenshot`. */
  picture(lease: Lease, keptOut: (text: string) => Span[]): Promise<Screenshot> {
    return this.#inTurn(() => {
      const browser = this.#open.get(lease.site.id);
      if (browser?.lease !== lease) throw notOpen('The browser has moved on.');
      return browser.screenshot(keptOut);
    });
  }

  /** Closes the browsers whose lease would no longer be given (promise 2). */
  async closeRevoked(): Promise<void> {
    for (const [siteId, browser] of this.#open) {
      const isOver = browser.closed || (await judgeAgain(this.#engines, browser.lease));
      if (isOver && this.#open.get(siteId) === browser) this.#close(siteId);
    }
  }

  closeAll(): void {
    this.#closings++;
    for (const siteId of this.#open.keys()) this.#close(siteId);
  }

  /** Whether the site's window is as a procedure left it, and would load this page anew. */
  #isUntouched({ site, url }: Lease): boolean {
    const { trail } = this.memory;
    const browser = this.#open.get(site.id);
    const isAsLeft = trail.siteId === site.id && !trail.flaw && trail.steps.at(-1) === this.#replayed;
    return isAsLeft && browser?.tabs.length === 1 && !browser.hasDraft && !url.hash;
  }

  /** A call that is sent again, before the agent has heard that its write went out, goes on after that write. */
  #alreadyTaken(steps: Step[]): number {
    const halted = this.#halted;
    return halted && this.memory.writes.wasSentUntold(halted.id) && isDeepStrictEqual(halted.steps, steps)
      ? halted.done
      : 0;
  }

  async #actInStretches(leasing: StepLeasing, steps: Step[], signal: AbortSignal): Promise<Shown> {
    let shown: Shown | undefined;
    const staysHere = this.#open.size === 1 && this.#open.has(this.#used.at(-1) ?? '') && !steps.some(opensTab);
    for (const stretch of staysHere ? [steps] : splitAtTabs(steps)) {
      const earlier = shown;
      const next = await this.#actAcross(leasing, stretch, signal, earlier !== undefined).catch((error: unknown) => {
        if (earlier && error instanceof KeyporterError) return { ...earlier, notes: earlier.standing, done: 0, error };
        throw error;
      });
      const notes = [...eventsOf(earlier), ...next.notes];
      const sent = SENT.findLast((each) => each === earlier?.sent || each === next.sent);
      shown = { ...next, notes, sent, ...(next.done !== undefined && { done: (earlier?.done ?? 0) + next.done }) };
      if (shown.error) break;
    }
    return shown as Shown;
  }

  async #load(browser: OpenBrowser, find?: string): Promise<Shown> {
    const { trail } = this.memory;
    trail.begin(browser.lease);
    const shown = await browser.open(find).catch((error: unknown) => {
      trail.spoil('the page did not open');
      throw error;
    });
    trail.endStep();
    return shown;
  }

  /** Loads a page in the browser for the lease's site, which is started if this run has none. */
  async #enter(
    leasing: () => Promise<Lease>,
    load: (browser: OpenBrowser, isNew: boolean) => Promise<Shown>,
  ): Promise<Shown> {
    const closings = this.#closings;
    const lease = await leasing();
    const siteId = lease.site.id;
    if (this.#open.get(siteId)?.accept(lease) === false) this.#close(siteId);
    const kept = this.#open.get(siteId);
    const browser = kept ?? (await this.#start(lease));
    this.#open.set(siteId, browser);
    if (closings !== this.#closings) this.#close(siteId);
    if (browser.closed) throw notOpen('The browser was closed while it was being opened.');
    this.#makeCurrent(siteId);
    return load(browser, !kept).finally(() => browser.closed && this.#close(siteId));
  }

  /** If it fails, the run stays in the tab that it was in. */
  async #openTab(leasing: StepLeasing, step: Step, signal: AbortSignal): Promise<Shown> {
    if (!step.ref?.trim() === !step.text?.trim())
      throw new KeyporterError('invalid_request', "open_tab takes either a URL as text, or a link's ref.");
    signal.throwIfAborted();
    const here = this.#used.at(-1);
    const source = step.ref?.trim() ? await (await this.#current(leasing)).act([step], signal) : undefined;
    if (source?.error) return source;
    const url = source?.link ?? step.text?.trim() ?? '';
    const shown = await this.#enter(
      () => leasing(this.#isOnCurrentSite(url) ? here : undefined, url),
      (browser, isNew) => (isNew ? browser.open() : browser.openTab()),
    ).catch((error) => {
      if (here !== undefined && this.#open.has(here)) this.#makeCurrent(here);
      throw error;
    });
    return { ...shown, notes: [...eventsOf(source), ...shown.notes], done: 1 };
  }

  /** Several sites may cover one address, each with its own account. */
  #isOnCurrentSite(address: string): boolean {
    const site = this.#open.get(this.#used.at(-1) ?? '')?.lease.site;
    const url = URL.parse(address);
    return site !== undefined && (url ? insideBoundary(site.domains, url) : isPath(address));
  }

  /** Only the first of these steps may concern tabs. */
  async #actAcross(leasing: StepLeasing, steps: Step[], signal: AbortSignal, whole: boolean): Promise<Shown> {
    const [first, ...rest] = steps;
    const here = this.#used.at(-1) ?? '';
    if (first && opensTab(first)) return this.#openTab(leasing, first, signal);
    if (!first || !isTabStep(first)) return (await this.#current(leasing)).act(steps, signal, whole);
    const tabs = this.#tabs();
    const isCurrent = ({ tab }: ListedTab): boolean => tab === this.#open.get(here)?.tab;
    const chosen = first.text || first.action === 'tab' ? tabs[Number(first.text) - 1] : tabs.find(isCurrent);
    if (!chosen) throw tabs.length > 0 ? noSuchTab(tabs.length) : notOpen('No page is open.');
    const { siteId } = chosen;
    const own = tabs.filter((each) => each.siteId === siteId);
    if (first.action === 'tab' || siteId === here || tabs.length === 1) this.#makeCurrent(siteId);
    if (first.action === 'tab' || (siteId === here && own.length > 1) || tabs.length === 1) {
      const inOwnNumbers = { ...first, text: String(own.indexOf(chosen) + 1) };
      return (await this.#current(leasing)).act([inOwnNumbers, ...rest], signal, whole || siteId !== here);
    }
    if (own.length > 1) await chosen.tab.close();
    else this.#close(siteId);
    this.#used = this.#used.filter((id) => this.#open.has(id));
    const shown = await (await this.#current(leasing)).act(rest, signal, whole || siteId === here);
    return { ...shown, done: (shown.done ?? 0) + 1 };
  }

  async #current(leasing: Leasing): Promise<OpenBrowser> {
    const siteId = this.#used.at(-1);
    if (siteId === undefined) throw notOpen('No page is open.');
    const lease = await leasing(siteId);
    const browser = this.#open.get(siteId);
    if (browser?.accept(lease)) return browser;
    this.#close(siteId);
    throw notOpen('The browser was closed: it was idle, it failed, or the site or its grant changed.');
  }

  #tabs(): (ListedTab & { siteId: string })[] {
    return [...this.#open].flatMap(([siteId, { tabs }]) => tabs.map((tab) => ({ ...tab, siteId })));
  }

  #makeCurrent(siteId: string): void {
    this.#used = [...this.#used.filter((id) => id !== siteId && this.#open.has(id)), siteId];
  }

  #start(lease: Lease): Promise<OpenBrowser> {
    if (this.#open.size >= MOST_PER_RUN) {
      const oldest = this.#used.find((id) => this.#open.get(id)?.hasDraft === false);
      if (oldest === undefined) {
        throw new KeyporterError(
          'browser_busy',
          `This run has entered text on ${MOST_PER_RUN} sites. Close one with the step close_tab first.`,
        );
      }
      this.#close(oldest);
    }
    return OpenBrowser.start(this.#engines, lease, this.memory);
  }

  #close(siteId: string): void {
    void this.#open.get(siteId)?.close();
    this.#open.delete(siteId);
  }
}

function notOpen(cause: string): KeyporterError {
  return new KeyporterError('browser_not_open', `${cause} Call browser_open with a URL.`);
}

/** The notes that are still true after further steps. */
function eventsOf(shown: Shown | undefined): string[] {
  return shown?.notes.filter((note) => !shown.standing.includes(note)) ?? [];
}

function opensTab(step: Step | undefined): boolean {
  return step?.action === 'open_tab';
}

function isTabStep({ action }: Step): boolean {
  return action === 'tab' || action === 'close_tab';
}

/** A step that concerns tabs begins a stretch, and one that opens a tab is all of it. */
function splitAtTabs(steps: Step[]): Step[][] {
  const starts = steps.flatMap((step, place) =>
    place === 0 || isTabStep(step) || opensTab(step) || opensTab(steps[place - 1]) ? place : [],
  );
  return starts.map((start, place) => steps.slice(start, starts[place + 1]));
}
