import { LRUCache } from 'lru-cache';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { Filters } from '../fetch/filters.ts';
import type { DrawnStyles, OfWebPage, ReadMode, Template } from '../readable/document.ts';
import { MB } from '../readable/limits.ts';
import { PageKind } from './page-kind.ts';

const MOST = { sites: 200, kinds: 500, styleBytes: 4 * MB };
/** How long pages that only a browser can read go to it without a GET first. */
const BROWSER_ONLY_MS = 3_600_000;
/** How long a refusal that the browser got too is taken for the site's own. */
const REFUSED_TO_BOTH_MS = 5 * 60_000;
/** With more names than this under one path and template, they are the names of records and not of screens. */
const MOST_SCREENS = 5;
const SLUG = /\d|%|[-_].*[-_]/;

/** What has been learnt of one site's pages. */
export class SiteTemplates {
  readonly filters = new Filters();
  /** By their ids, each with the `Template.styles` that it is for. */
  readonly #styles = new LRUCache<string, [string, DrawnStyles]>({
    maxSize: MOST.styleBytes,
    maxEntrySize: MOST.styleBytes / 4,
    sizeCalculation: ([, { css }]) => css.length,
  });
  readonly #kinds = new LRUCache<string, PageKind>({ max: MOST.kinds });
  readonly #screens = new LRUCache<string, Set<string>>({ max: MOST.kinds });
  readonly #browserOnly = new LRUCache<string, true>({ max: MOST.kinds, ttl: BROWSER_ONLY_MS });
  readonly #refusedToBoth = new LRUCache<string, true>({ max: MOST.kinds, ttl: REFUSED_TO_BOTH_MS });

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
    const asked = [...new Set(url.searchParams.keys())].sort().join('&') + url.hash.replace(/\d+/g, '1');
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
    return this.filters.stopsGets(url) || this.#browserOnly.has(shapeOf(url));
  }

  noteBrowserOnly(url: URL): void {
    this.#browserOnly.set(shapeOf(url), true);
  }

  isRefusedToBoth(url: URL): boolean {
    return this.#refusedToBoth.has(shapeOf(url));
  }

  noteRefusedToBoth(url: URL): void {
    this.#refusedToBoth.set(shapeOf(url), true);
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
