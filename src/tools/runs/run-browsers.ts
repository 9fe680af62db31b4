import pLimit from 'p-limit';
import { KeyporterError } from '../../contract/errors.ts';
import { judgeAgain, type Lease } from '../../core/lease/lease.ts';
import type { Span } from '../../core/redact/span.ts';
import type { Engines } from '../../engines/engines.ts';
import { RunMemory } from '../../engines/read/agent-page.ts';
import { OpenBrowser, type Shown } from '../../engines/read/open-browser.ts';
import type { Screenshot } from '../../engines/view/screenshot.ts';

/** So that one run cannot take every place in the pool. The browser that it used longest ago makes room. */
const MOST_PER_RUN = 5;

/** A run's browsers, one for each site. Their calls take turns, and go to the site that was opened last. */
export class RunBrowsers {
  readonly #engines: Engines;
  readonly memory = new RunMemory();
  /** By site id, the current one last. */
  readonly #open = new Map<string, OpenBrowser>();
  readonly #inTurn = pLimit(1);
  #currentSiteId: string | undefined;

  constructor(engines: Engines) {
    this.#engines = engines;
  }

  get size(): number {
    return this.#open.size;
  }

  /** The address of the site that was opened last. */
  get siteUrl(): URL | undefined {
    const site = this.#open.get(this.#currentSiteId ?? '')?.lease.site;
    return site && new URL(site.url);
  }

  /** Opens the lease's URL, in the site's browser if this run has one. */
  open(leasing: () => Promise<Lease>): Promise<Shown> {
    return this.#inTurn(async () => {
      const lease = await leasing();
      const siteId = lease.site.id;
      const kept = this.#open.get(siteId);
      if (kept && !kept.accept(lease)) this.#close(siteId);
      const browser = this.#open.get(siteId) ?? (await this.#start(lease));
      this.#open.delete(siteId);
      this.#open.set(siteId, browser);
      this.#currentSiteId = siteId;
      return browser.open().catch((error: unknown) => {
        // It may be showing a wall, or a page outside the grant.
        this.#close(siteId);
        throw error;
      });
    });
  }

  /** Works in the current browser, under a fresh lease for its site. */
  use<T>(leasing: (siteId: string) => Promise<Lease>, work: (browser: OpenBrowser) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const siteId = this.#currentSiteId;
      if (siteId === undefined) throw notOpen('No page is open.');
      const lease = await leasing(siteId);
      const browser = this.#open.get(siteId);
      if (browser?.accept(lease)) return work(browser);
      this.#close(siteId);
      throw notOpen('The browser was closed: it was idle, it failed, or the site or its grant changed.');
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
    for (const siteId of this.#open.keys()) this.#close(siteId);
  }

  #start(lease: Lease): Promise<OpenBrowser> {
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size >= MOST_PER_RUN) this.#close(oldest);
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
