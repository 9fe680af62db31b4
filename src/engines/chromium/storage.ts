import { isEmptyStorage } from '../../contract/capture.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { OriginStorage, StorageItem } from '../../contract/session.ts';
import { PageGoneError } from './failures.ts';
import { type Frame, pageScript } from './frame.ts';
import source from './page/storage.ts?script';
import type { Tab } from './tab.ts';

const storageScript = pageScript<typeof import('./page/storage.ts')>(source);

/** The localStorage, sessionStorage and IndexedDB of one browser context. */
export class SiteStorage {
  readonly #known = new Map<string, OriginStorage>();
  /** Origins whose pages have run since their storage was last read. */
  readonly #changed = new Set<string>();
  #turn: Promise<unknown> = Promise.resolve();

  /** Writes each origin's storage from an empty page of that origin, so it is there before any page of the site runs. */
  async restore(tab: Tab, origins: readonly OriginStorage[]): Promise<void> {
    const filled = origins.filter((stored) => !isEmptyStorage(stored) && isWebOrigin(stored.origin));
    if (filled.length === 0) return;
    tab.offline = true;
    for (const stored of filled) {
      await tab.goto(stored.origin);
      await tab.mainFrame.call(storageScript, 'write', stored);
      this.#known.set(stored.origin, stored);
    }
    // Sent there by the page itself, the tab keeps its process, which the site's first real page then uses.
    tab.activity.expectNavigation(tab.id, LIMITS.responseMs);
    tab.session.post('Runtime.evaluate', { expression: "location.replace('about:blank')" });
    await tab.settle();
    await tab.send('Page.resetNavigationHistory');
    tab.offline = false;
  }

  noteDocument(frame: Frame): void {
    if (isFirstParty(frame)) this.#changed.add(frame.origin);
  }

  noteSessionStorage(origin: string, sessionStorage: StorageItem[]): void {
    if (!this.#changed.has(origin)) return;
    this.#known.set(origin, { origin, localStorage: [], indexedDB: [], ...this.#known.get(origin), sessionStorage });
  }

  /**
   * @param tabs The first tab that shows an origin gives its sessionStorage.
   * @param openTab Opens a tab in which to read the origins that no tab shows any more.
   */
  capture(tabs: () => Tab[], openTab: () => Promise<Tab>): Promise<OriginStorage[]> {
    const captured = this.#turn.then(() => this.#capture(tabs(), openTab));
    this.#turn = captured.catch(() => undefined);
    return captured;
  }

  async #capture(tabs: Tab[], openTab: () => Promise<Tab>): Promise<OriginStorage[]> {
    const unread = new Set(this.#changed);
    this.#changed.clear();
    try {
      for (const frame of tabs.flatMap((tab) => tab.frames())) this.noteDocument(frame);
      for (const frame of tabs.flatMap((tab) => (tab.dialogs.open ? [] : tab.frames())).filter(isFirstParty)) {
        if (unread.has(frame.origin)) this.#keep(await readUnlessGone(frame), unread);
      }
      if (unread.size > 0) await this.#captureLeft(unread, await openTab());
    } finally {
      for (const origin of unread) this.#changed.add(origin);
    }
    return [...this.#known.values()].filter((stored) => !isEmptyStorage(stored));
  }

  #keep(stored: OriginStorage | undefined, unread: Set<string>): void {
    if (!stored) return;
    this.#known.set(stored.origin, stored);
    unread.delete(stored.origin);
  }

  async #captureLeft(unread: Set<string>, tab: Tab): Promise<void> {
    try {
      for (const origin of unread) {
        await tab.goto(origin);
        const stored = await tab.mainFrame.call(storageScript, 'read');
        const sessionStorage = this.#known.get(origin)?.sessionStorage ?? [];
        this.#keep(stored && { ...stored, sessionStorage }, unread);
      }
    } finally {
      await tab.close();
    }
  }
}

function readUnlessGone(frame: Frame): Promise<OriginStorage | undefined> {
  return frame.call(storageScript, 'read').catch((error) => {
    if (error instanceof PageGoneError) return undefined;
    throw error;
  });
}

/** Another site's frame has storage of its own under each embedder, which a page of its origin would not see. */
function isFirstParty(frame: Frame): boolean {
  if (!isWebOrigin(frame.origin)) return false;
  return !frame.parent || (frame.site === frame.parent.site && isFirstParty(frame.parent));
}

function isWebOrigin(origin: string): boolean {
  return /^https?:/.test(origin);
}
