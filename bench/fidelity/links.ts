import type { Link } from '../page/visible.ts';

/** Words in an address or a label that say that following the link does something, or saves a file. */
const ACTION =
  /(?<![a-z])((log|sign)[ _-]?(out|off|in|up)|delete|remove|drop|empty|truncate|purge|reset|revert|restart|shutdown|disable|enable|(un)?(publish|lock|subscribe)|mark|toggle|download|lang|\w*token|sectok|csrf|sql_query|cmd)(?![a-z])/i;
/** Every so many pages, one is of a kind that has been read. */
const SAME_KIND_EVERY = 3;

/** An address without an anchor. A fragment that is a route is kept. */
function pageOf(address: string): string {
  const url = new URL(address);
  if (!url.hash.includes('/')) url.hash = '';
  return url.href;
}

/** The same for every spelling of a page's address. */
function keyOf(address: string): string {
  const url = new URL(pageOf(address));
  url.searchParams.sort();
  return url.href;
}

/** Addresses that differ only in numbers or a query's values are one kind, unless the query is the route. */
function kindOf(address: string): string {
  const { pathname, searchParams, search, hash } = new URL(keyOf(address));
  const query = /^\/$|\.\w+$/.test(pathname) ? search : [...searchParams.keys()].sort().join();
  return `${pathname} ${query} ${hash}`.replace(/[\da-f]{8,}|\d+/g, '0');
}

/** The pages of one origin, breadth first, spread over kinds of page and with several of some kinds. */
export class Trail {
  readonly #origin: string;
  readonly #waiting: string[];
  readonly #known: Set<string>;
  readonly #read: string[] = [];

  constructor(start: string) {
    this.#origin = new URL(start).origin;
    this.#waiting = [start];
    this.#known = new Set([keyOf(start)]);
  }

  next(): string | undefined {
    const kinds = new Set(this.#read.map(kindOf));
    const wantsSameKind = (this.#read.length + 1) % SAME_KIND_EVERY === 0;
    const ofKind = (isRead: boolean): number => this.#waiting.findIndex((url) => kinds.has(kindOf(url)) === isRead);
    const index = [ofKind(wantsSameKind), ofKind(!wantsSameKind)].find((found) => found >= 0);
    return index === undefined ? undefined : this.#waiting.splice(index, 1)[0];
  }

  /** Takes in a page's links. False if the page is on another origin or has been read. */
  arrive(address: string, links: Link[]): boolean {
    const page = keyOf(address);
    if (new URL(page).origin !== this.#origin || this.#read.includes(page)) return false;
    this.#read.push(page);
    this.#known.add(page);
    for (const { url, label } of links.toSorted((a, b) => Number(b.inContent) - Number(a.inContent))) {
      if (URL.parse(url)?.origin !== this.#origin || this.#known.has(keyOf(url))) continue;
      this.#known.add(keyOf(url));
      if (!ACTION.test(`${url} ${label}`)) this.#waiting.push(pageOf(url));
    }
    return true;
  }
}
