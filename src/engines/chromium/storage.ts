import pLimit from 'p-limit';
import { isEmptyStorage } from '../../contract/capture.ts';
import type { OriginStorage, StorageItem } from '../../contract/session.ts';
import { sessionTokens } from '../../core/redact/session-tokens.ts';
import { type Changes, changesOf, isUnchanged, STORAGE_ITEMS, withChanges } from '../../core/session/changes.ts';
import { PageGoneError } from './failures.ts';
import { type Frame, pageScript } from './frame.ts';
import source from './page/storage.ts?script';
import type { SiteStorage } from './site-storage.ts';
import type { Tab } from './tab.ts';

const storageScript = pageScript<typeof import('./page/storage.ts')>(source);

/** Another site's frame has storage of its own under each embedder, which a page of its origin would not see. */
function isFirstParty(frame: Frame): boolean {
  if (!isWebOrigin(frame.origin)) return false;
  return !frame.parent || (frame.site === frame.parent.site && isFirstParty(frame.parent));
}

function isWebOrigin(origin: string): boolean {
  return /^https?:/.test(origin);
}

/** What a tab's sessionStorage held for each origin when it was last read or written. */
export type TabItems = Map<string, StorageItem[]>;

/** One window's way to the storage of its context. */
export class WindowStorage {
  readonly items: TabItems;
  readonly #shared: SiteStorage;
  /** Origins whose pages have run since their storage was last read. */
  readonly #changed = new Set<string>();
  readonly #inOrder = pLimit(1);

  constructor(shared: SiteStorage, items: TabItems = new Map()) {
    this.#shared = shared;
    this.items = items;
  }

  /** Fills the empty storage of a new context, before any page of the site runs. */
  async restore(tab: Tab, origins: readonly OriginStorage[]): Promise<void> {
    const filled = origins.filter((stored) => !isEmptyStorage(stored) && isWebOrigin(stored.origin));
    await visitOffline(tab, filled, async (stored) => {
      await tab.mainFrame.call(storageScript, 'write', stored);
      this.#keep(stored, performance.now());
    });
  }

  /** Gives a blank tab the session's sessionStorage. */
  async seed(tab: Tab): Promise<void> {
    const origins = new Set([...this.items.keys(), ...this.#shared.used]);
    const behind = [...origins].map((origin) => ({ origin, ...this.#lacking(origin) }));
    await visitOffline(
      tab,
      behind.filter((changes) => !isUnchanged(changes)),
      ({ origin, ...changes }) => this.#write(tab, origin, changes),
    );
  }

  /** Gives a further blank tab what the window has in its sessionStorage, where some sites keep their session. */
  copyTo(tab: Tab): Promise<void> {
    const filled = [...this.items].flatMap(([origin, set]) => (set.length > 0 ? { origin, set } : []));
    return visitOffline(tab, filled, ({ origin, set }) => this.#write(tab, origin, { set, removed: [] }));
  }

  /** Gives a page the tokens that other windows have put in their sessionStorage. The rest of it is the tab's own. */
  async catchUp(tab: Tab): Promise<void> {
    if (tab.url === 'about:blank' && !tab.opener) return this.seed(tab);
    const { origin } = tab.mainFrame;
    const set = this.#lacking(origin).set.filter((item) => holdsToken(origin, item));
    if (set.length > 0 && !tab.dialogs.open) await this.#write(tab, origin, { set, removed: [] }).catch(unlessGone);
  }

  noteDocument(frame: Frame): void {
    if (!isFirstParty(frame)) return;
    this.#changed.add(frame.origin);
    this.#shared.used.add(frame.origin);
  }

  noteSessionStorage(origin: string, items: StorageItem[]): void {
    this.#shared.noteSessionStorage(origin, changesOf(STORAGE_ITEMS, this.items.get(origin) ?? [], items));
    this.items.set(origin, items);
  }

  /** A page could report anything, so it is heard only for an origin that counts. */
  noteLeaving(origin: string, items: StorageItem[]): void {
    if (this.#changed.has(origin)) this.noteSessionStorage(origin, items);
  }

  /**
   * Reads the origins that this window has shown, and gives those of the whole context.
   *
   * @param tabs The first tab that shows an origin gives its sessionStorage.
   * @param openTab Opens a tab in which to read the origins that no tab shows any more.
   */
  capture(tabs: () => Tab[], openTab: () => Promise<Tab>): Promise<OriginStorage[]> {
    return this.#inOrder(() => this.#capture(tabs(), openTab));
  }

  async #capture(tabs: Tab[], openTab: () => Promise<Tab>): Promise<OriginStorage[]> {
    const unread = new Set(this.#changed);
    this.#changed.clear();
    try {
      for (const frame of tabs.flatMap((tab) => tab.frames())) this.noteDocument(frame);
      for (const frame of tabs.flatMap((tab) => (tab.dialogs.open ? [] : tab.frames())).filter(isFirstParty)) {
        if (!unread.has(frame.origin)) continue;
        const readAt = performance.now();
        const stored = await frame.call(storageScript, 'read').catch(unlessGone);
        if (stored && unread.delete(stored.origin)) this.#keep(stored, readAt);
      }
      if (unread.size > 0) await this.#captureLeft(unread, await openTab());
    } finally {
      for (const origin of unread) this.#changed.add(origin);
    }
    return this.#shared.all();
  }

  async #captureLeft(unread: Set<string>, tab: Tab): Promise<void> {
    try {
      for (const origin of unread) {
        await tab.goto(origin);
        const readAt = performance.now();
        const stored = await tab.mainFrame.call(storageScript, 'read');
        if (stored && unread.delete(stored.origin)) this.#shared.noteShared(stored, readAt);
      }
    } finally {
      await tab.close();
    }
  }

  #keep(stored: OriginStorage, readAt: number): void {
    this.#shared.noteShared(stored, readAt);
    this.noteSessionStorage(stored.origin, stored.sessionStorage);
  }

  #lacking(origin: string): Changes<StorageItem> {
    return changesOf(STORAGE_ITEMS, this.items.get(origin) ?? [], this.#shared.of(origin).sessionStorage);
  }

  async #write(tab: Tab, origin: string, changes: Changes<StorageItem>): Promise<void> {
    await tab.mainFrame.call(storageScript, 'changeSessionStorage', changes);
    this.items.set(origin, withChanges(STORAGE_ITEMS, this.items.get(origin) ?? [], changes));
  }
}

/** Does something in an empty page of each origin, and leaves the tab blank. */
async function visitOffline<Visit extends { origin: string }>(
  tab: Tab,
  visits: Visit[],
  work: (visit: Visit) => Promise<void>,
): Promise<void> {
  if (visits.length === 0) return;
  tab.offline = true;
  for (const visit of visits) {
    await tab.goto(visit.origin);
    await work(visit);
  }
  await tab.blank();
  tab.offline = false;
}

function holdsToken(origin: string, item: StorageItem): boolean {
  return (
    sessionTokens({ cookies: [], origins: [{ origin, localStorage: [], sessionStorage: [item], indexedDB: [] }] })
      .length > 0
  );
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof PageGoneError)) throw error;
}
