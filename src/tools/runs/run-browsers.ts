import pLimit from 'p-limit';
import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import { judgeAgain, type Lease } from '../../core/lease/lease.ts';
import type { Span } from '../../core/redact/span.ts';
import type { Engines } from '../../engines/engines.ts';
import { RunMemory } from '../../engines/read/agent-page.ts';
import { OpenBrowser, type Shown } from '../../engines/read/open-browser.ts';
import { noSuchTab } from '../../engines/view/moving.ts';
import type { ListedTab } from '../../engines/view/notes.ts';
import type { Screenshot } from '../../engines/view/screenshot.ts';

/** So that one run cannot take every place in the pool. The site that it used longest ago makes room, unless it has a draft. */
const MOST_PER_RUN = 8;

type Leasing = (siteId: string) => Promise<Lease>;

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
    return this.#inTurn(async () => {
      const closings = this.#closings;
      const lease = await leasing();
      const siteId = lease.site.id;
      const kept = this.#open.get(siteId);
      if (kept && !kept.accept(lease)) this.#close(siteId);
      const browser = this.#open.get(siteId) ?? (await this.#start(lease));
      this.#open.set(siteId, browser);
      if (closings !== this.#closings) this.#close(siteId);
      if (browser.closed) throw notOpen('The browser was closed while it was being opened.');
      this.#makeCurrent(siteId);
      return browser.open(find).finally(() => browser.closed && this.#close(siteId));
    });
  }

  /** Works in the current window, under a fresh lease for its site. */
  use<T>(leasing: Leasing, work: (browser: OpenBrowser) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => work(await this.#current(leasing)));
  }

  /** Carries out steps, each under a lease for the site that it is on. `tab` and `close_tab` may lead to another. */
  act(leasing: Leasing, steps: Step[], signal: AbortSignal): Promise<Shown> {
    return this.#inTurn(async () => {
      let shown: Shown | undefined;
      for (const stretch of this.#open.size > 1 || !this.#open.has(this.#used.at(-1) ?? '')
        ? splitAtTabs(steps)
        : [steps]) {
        const earlier = shown;
        const next = await this.#actAcross(leasing, stretch, signal, earlier !== undefined).catch((error: unknown) => {
          if (earlier && error instanceof KeyporterError) return { ...earlier, notes: [], done: 0, error };
          throw error;
        });
        const notes = [...(earlier?.notes.filter((note) => !note.startsWith('Tabs: ')) ?? []), ...next.notes];
        shown = { ...next, notes, ...(next.done !== undefined && { done: (earlier?.done ?? 0) + next.done }) };
        if (shown.error) break;
      }
      return shown as Shown;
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

  /** Only the first of these steps may concern tabs. */
  async #actAcross(leasing: Leasing, steps: Step[], signal: AbortSignal, whole: boolean): Promise<Shown> {
    const [first, ...rest] = steps;
    const here = this.#used.at(-1) ?? '';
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

function isTabStep({ action }: Step): boolean {
  return action === 'tab' || action === 'close_tab';
}

/** Each stretch but the first begins with a step that concerns tabs. */
function splitAtTabs(steps: Step[]): Step[][] {
  const starts = steps.flatMap((step, place) => (place === 0 || isTabStep(step) ? place : []));
  return starts.map((start, place) => steps.slice(start, starts[place + 1]));
}
