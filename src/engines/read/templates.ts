import { LRUCache } from 'lru-cache';
import type { SiteRecord } from '../../core/sites/sites.ts';
import type { DrawnStyles, OfWebPage, ReadMode, Template } from '../readable/document.ts';
import { MB } from '../readable/limits.ts';

const MOST = { sites: 200, kinds: 500, hooks: 2000, replies: 200, styleBytes: 4 * MB };
/** A kind is compared again after this long or this many reads, and each agreement in a row makes both longer. */
const TRUST = { ms: 10 * 60_000, longestMs: 24 * 3_600_000, reads: 50, growth: 4 };
/** How long pages that only a browser can read go to it without a GET first. */
const BROWSER_ONLY_MS = 3_600_000;
/** With more names than this under one path and template, they are the names of records and not of screens. */
const MOST_SCREENS = 5;
const SLUG = /\d|%|[-_].*[-_]/;

/** The pages of a site that are built alike, and what comparing a GET of them with the browser has shown. */
export class PageKind {
  /** The comparison that is under way, which other reads of the kind wait for. */
  comparing: Promise<unknown> | undefined;
  /** The data that the pages read as they agreed. */
  data: SeenData = [];
  /** The id of the styles with which its pages agreed. */
  styles = '';
  /** What the browser lacked from other origins, which a GET with its styles lacks too. */
  notes: string[] = [];
  /** The hooks of the pages that agreed. */
  readonly #idle = new Set<string>();
  /** The sets of hooks with which a page did not. It may agree later only because it has nothing to show. */
  readonly #changing = new LRUCache<string, true>({ max: 50, ttl: TRUST.longestMs });
  #agreements = 0;
  #readsLeft = 0;
  #until = 0;

  get hasAgreed(): boolean {
    return this.#agreements > 0;
  }

  /** Whether a page with these hooks is known to differ from its HTML. */
  changes(hooks: string[]): boolean {
    return this.#changing.has(hooks.join());
  }

  /** Whether a GET of a page with these hooks is enough this time, given the same `data`. */
  spendTrust(hooks: string[]): boolean {
    if (this.#readsLeft <= 0 || performance.now() > this.#until || this.changes(hooks) || !this.#knows(hooks))
      return false;
    this.#readsLeft--;
    return true;
  }

  noteAgreement(hooks: string[], data: SeenData): void {
    const isDue = this.#readsLeft <= 0 || performance.now() > this.#until;
    if (this.#idle.size > MOST.hooks) this.#idle.clear();
    for (const hook of hooks) this.#idle.add(hook);
    // A page with other hooks may read other data, and what one page of the kind reads, the next may.
    const byAddress = new Map(
      [...(isDue ? [] : this.data), ...data].map((each) => [`${each.address} ${each.onlyFor}`, each]),
    );
    this.data = [...byAddress.values()].slice(-MOST.replies);
    if (!isDue) return;
    const growth = TRUST.growth ** Math.min(this.#agreements++, 4);
    this.#readsLeft = TRUST.reads * growth;
    this.#until = performance.now() + Math.min(TRUST.ms * growth, TRUST.longestMs);
  }

  noteDifference(hooks: string[]): void {
    this.#changing.set(hooks.join(), true);
    // Only a hook that is new can take the blame from the rest of the kind.
    if (!this.#knows(hooks)) return;
    this.#idle.clear();
    this.#agreements = this.#readsLeft = 0;
  }

  #knows(hooks: string[]): boolean {
    return hooks.every((hook) => this.#idle.has(hook));
  }
}

/** What has been learnt of one site's pages. */
export class SiteTemplates {
  /** By their ids, each with the `Template.styles` that it is for. */
  readonly #styles = new LRUCache<string, [string, DrawnStyles]>({
    maxSize: MOST.styleBytes,
    maxEntrySize: MOST.styleBytes / 4,
    sizeCalculation: ([, { css }]) => css.length,
  });
  readonly #kinds = new LRUCache<string, PageKind>({ max: MOST.kinds });
  readonly #screens = new LRUCache<string, Set<string>>({ max: MOST.kinds });
  readonly #browserOnly = new LRUCache<string, true>({ max: MOST.kinds, ttl: BROWSER_ONLY_MS });

  /** For a page whose kind is not known yet: of each template's styles, those that were used last. */
  get styles(): ReadonlyMap<string, DrawnStyles> {
    return new Map([...this.#styles.values()].reverse());
  }

  stylesOf(kind: PageKind, template: Template): DrawnStyles | undefined {
    return this.#styles.get(`${template.styles} ${kind.styles}`)?.[1];
  }

  keepStyles(kind: PageKind, template: Template, styles: DrawnStyles): void {
    kind.styles = styles.id;
    this.#styles.set(`${template.styles} ${styles.id}`, [template.styles, styles]);
  }

  /** A kind is one template in one part of the site, read in one mode. A script may look at the address too. */
  kindOf(url: URL, mode: ReadMode, { styles, scripts }: Template, genre: OfWebPage['genre'] | undefined): PageKind {
    const folders = url.pathname
      .split('/')
      .filter(Boolean)
      .map((segment) => (SLUG.test(segment) ? '*' : segment));
    const name = folders.pop() ?? '';
    const asked = [...new Set(url.searchParams.keys())].sort().join('&') + url.hash.replace(/\\d+/g, '1');
    const section = [mode, genre === 'article', styles, scripts, url.host, folders.join('/'), asked]
      .join(' ')
      .slice(0, 1000);
    const screens = this.#screens.get(section) ?? new Set();
    if (genre === 'screen' && screens.size < MOST_SCREENS) this.#screens.set(section, screens.add(name));
    const key = `${section} ${screens.has(name) ? name : '*'}`;
    const kind = this.#kinds.get(key) ?? new PageKind();
    this.#kinds.set(key, kind);
    return kind;
  }

  isBrowserOnly(url: URL): boolean {
    return this.#browserOnly.has(shapeOf(url));
  }

  noteBrowserOnly(url: URL): void {
    this.#browserOnly.set(shapeOf(url), true);
  }
}

function shapeOf({ host, pathname, searchParams }: URL): string {
  return `${host}${pathname.replace(/\/[^/.]*\d[^/.]*/g, '/*')}?${[...searchParams.keys()]}`.slice(0, 500);
}

/** What a gateway has learnt of its sites' pages. It lasts until a person changes the site, and no longer than the process. */
export class Templates {
  readonly #sites = new LRUCache<string, SiteTemplates>({ max: MOST.sites });

  of({ id, epoch, engine }: SiteRecord): SiteTemplates {
    const key = `${id} ${epoch} ${engine}`;
    const known = this.#sites.get(key) ?? new SiteTemplates();
    this.#sites.set(key, known);
    return known;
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
