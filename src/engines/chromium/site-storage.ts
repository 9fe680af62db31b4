import { isDeepStrictEqual } from 'node:util';
import { isEmptyStorage } from '../../contract/capture.ts';
import type { OriginStorage, StorageItem } from '../../contract/session.ts';
import { type Changes, STORAGE_ITEMS, withChanges } from '../../core/session/changes.ts';
import type { Tab } from './tab.ts';

/** What the storage of one browser context held when it was last read. */
export class SiteStorage {
  /** The origins whose pages have run here, or whose storage was restored. */
  readonly used = new Set<string>();
  readonly #known = new Map<string, OriginStorage>();
  readonly #readAt = new Map<string, number>();

  /** An origin that has not changed is the same object as before. */
  all(): OriginStorage[] {
    return [...this.#known.values()].filter((stored) => !isEmptyStorage(stored));
  }

  of(origin: string): OriginStorage {
    return this.#known.get(origin) ?? { origin, localStorage: [], sessionStorage: [], indexedDB: [] };
  }

  /** Takes what all tabs share. A reading that began before the last one did is too old to count. */
  noteShared({ origin, localStorage, indexedDB }: OriginStorage, readAt: number): void {
    if (readAt < (this.#readAt.get(origin) ?? 0)) return;
    this.#readAt.set(origin, readAt);
    this.#keep({ ...this.of(origin), localStorage, indexedDB });
  }

  /** Each tab has a sessionStorage of its own, so only what one has changed counts for the session. */
  noteSessionStorage(origin: string, changes: Changes<StorageItem>): void {
    const known = this.of(origin);
    this.#keep({ ...known, sessionStorage: withChanges(STORAGE_ITEMS, known.sessionStorage, changes) });
  }

  /** Empties these origins, through a tab of the context. */
  async clear(tab: Tab, origins: string[]): Promise<void> {
    await Promise.all(
      origins.map((origin) => tab.send('Storage.clearDataForOrigin', { origin, storageTypes: STORAGE_TYPES })),
    );
    for (const origin of origins) {
      this.used.delete(origin);
      this.#known.delete(origin);
      this.#readAt.set(origin, performance.now());
    }
  }

  #keep(stored: OriginStorage): void {
    this.used.add(stored.origin);
    if (!isDeepStrictEqual(stored, this.of(stored.origin))) this.#known.set(stored.origin, stored);
  }
}

const STORAGE_TYPES = 'local_storage,indexeddb,file_systems,service_workers,cache_storage';
