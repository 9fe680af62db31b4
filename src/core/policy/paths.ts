import { KeyporterError } from '../../contract/errors.ts';

/** Encoded slashes, `..;` and double encoding: servers disagree on where such a path leads. */
const AMBIGUOUS = /%2f|%5c|%25(?:2e|2f|5c)|%00|\/(?:\.|%2e){1,2}(?:;|%3b)/i;

/** People type several in one line, as in `/orders, /invoices`. A comma within a segment parts nothing. */
export function parsePathLimits(text: string): string[] {
  const limits = text.trim().replace(/\s+/g, ' ').replace(/[,;]$/, '');
  return limits.split(/[,;]\s+|[,;\s](?=\/)/).map(parsePathLimit);
}

/**
 * Reads one path limit: `/orders` covers itself and all below it, and `*` stands for any part of one segment.
 * `/app#/orders` does the same for the routes of the one page `/app`.
 */
export function parsePathLimit(text: string): string {
  const typed = text.trim();
  if (!/^\/[^?#]*(?:#!?\/[^?#]*)?$/.test(typed)) {
    throw new KeyporterError(
      'invalid_request',
      'A path limit starts with a slash and has no host or query, such as /orders, /shop/*/invoices or /#/orders.',
    );
  }
  const url = new URL(`https://host${typed}`);
  return url.pathname + (url.hash && `#${routeIn(url) ?? '/'}`);
}

/** An empty list means no limit. A route after the `#` is a page of its own, so it needs a limit that covers it too. */
export function withinPaths(limits: readonly string[], url: URL): boolean {
  if (limits.length === 0) return true;
  const route = routeIn(url);
  if (AMBIGUOUS.test(url.pathname)) return false;
  const plain = limits.filter((limit) => !limit.includes('#'));
  const isPlain = (path: string): boolean => plain.some((limit) => covers(limit, path));
  if (isPlain(url.pathname) && (route === undefined || isPlain(route))) return true;
  return limits.some((limit) => {
    const [page = '', routes] = limit.split('#');
    const isPage = segmentsOf(page).length === segmentsOf(url.pathname).length && covers(page, url.pathname);
    return routes !== undefined && isPage && covers(routes, route ?? '/');
  });
}

/** Any other fragment is a place on a page. Routers resolve dots as servers do, and may decode first. */
function routeIn({ hash }: URL): string | undefined {
  const route = /^#(?:!\/*|\/+)([^?#]+)/.exec(hash.replace(/%2f/gi, '/'))?.[1];
  return route && route !== '/' ? new URL(`https://host/${route}`).pathname : undefined;
}

function covers(limit: string, path: string): boolean {
  const segments = segmentsOf(path);
  return segmentsOf(limit).every((pattern, i) => matches(pattern, segments[i] ?? ''));
}

function segmentsOf(path: string): string[] {
  return path.replace(/\/$/, '').split('/');
}

/** Greedy left-to-right matching, which unlike a generated regular expression cannot backtrack. */
export function matches(pattern: string, segment: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return pattern === segment;
  if (!segment.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = segment.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return segment.slice(position).endsWith(last);
}
