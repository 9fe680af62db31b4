import { LRUCache } from 'lru-cache';
import { IdleHooks } from './idle-hooks.ts';

/** A kind is compared again after this long or this many reads, and each agreement in a row makes both longer. */
const TRUST = { ms: 10 * 60_000, longestMs: 24 * 3_600_000, reads: 50, growth: 4 };

const MOST_REPLIES = 200;

/** The pages of a site that are built alike, and what comparing a GET of them with the browser has shown. */
export class PageKind {
  /** The comparison that is under way, which other reads of the kind wait for. */
  comparing: Promise<unknown> | undefined;
  /** The data that the pages read as they agreed. */
  data: SeenData = [];
  /** The id of the styles with which its pages agreed. */
  styles = '';
  /** What the browser lacked every time, which a GET with its styles lacks too. */
  notes: string[] = [];
  readonly #idle = new IdleHooks();
  /** The sets of hooks with which a page differed from its HTML. It may agree later only because it has nothing to show. */
  readonly #changing = new LRUCache<string, true>({ max: 50, ttl: TRUST.longestMs });
  #agreements = 0;
  #readsLeft = 0;
  #until = 0;

  get hasAgreed(): boolean {
    return this.#agreements > 0;
  }

  get #isDue(): boolean {
    return this.#readsLeft <= 0 || performance.now() > this.#until;
  }

  /** Whether a page with these hooks is known to differ from its HTML. */
  changes(hooks: string[]): boolean {
    return this.#changing.has(hooks.join());
  }

  /** Whether a GET of a page with these hooks is enough this time, given the same `data`. */
  spendTrust(hooks: string[]): boolean {
    if (this.#isDue || this.changes(hooks) || !this.#idle.hasAll(hooks)) return false;
    this.#readsLeft--;
    return true;
  }

  noteAgreement(hooks: string[], data: SeenData): void {
    const isDue = this.#isDue;
    this.#idle.add(hooks);
    // A page with other hooks may read other data, and what one page of the kind reads, the next may.
    const byAddress = new Map(
      [...(isDue ? [] : this.data), ...data].map((each) => [`${each.address} ${each.onlyFor}`, each]),
    );
    this.data = [...byAddress.values()].slice(-MOST_REPLIES);
    if (!isDue) return;
    const growth = TRUST.growth ** Math.min(this.#agreements++, 4);
    this.#readsLeft = TRUST.reads * growth;
    this.#until = performance.now() + Math.min(TRUST.ms * growth, TRUST.longestMs);
  }

  /** @param suspects The page's hooks, and its doubts. */
  noteDifference(hooks: string[], suspects: string[]): void {
    if (this.#idle.hasAll(suspects) || !this.#idle.hasAll(hooks)) this.#changing.set(hooks.join(), true);
    // Only a hook that is new can take the blame from the rest of the kind.
    if (!this.#idle.hasAll(suspects)) {
      this.#idle.blame(suspects);
      return;
    }
    this.#idle.clear();
    this.#agreements = this.#readsLeft = 0;
  }

  /** Whether pages to which these uncertain style rules applied have agreed. */
  hasMet(doubts: string[]): boolean {
    return this.#idle.hasAll(doubts);
  }
}

/** A reply that a page read without showing anything of it. */
export interface SeenReply {
  /** With `{page}` for the page's own path. */
  address: string;
  digest: string;
  /** The one page that it is known to go with, if its address may hold that page's id. */
  onlyFor?: string;
}

export type SeenData = SeenReply[];
