import { KeyporterError } from '../../contract/errors.ts';

/** Encoded slashes, `..;` and double encoding: servers disagree on where such a path leads. */
const AMBIGUOUS = /%2f|%5c|%25(?:2e|2f|5c)|%00|\/(?:\.|%2e){1,2}(?:;|%3b)/i;

/** Reads one path limit: `/orders` covers itself and all below it, and `*` stands for any part of one segment. */
export function parsePathLimit(text: string): string {
  const typed = text.trim();
  if (!typed.startsWith('/') || /[?#]/.test(typed)) {
    throw new KeyporterError(
      'invalid_request',
      'A path limit starts with a slash and has no host, query or fragment, such as /orders or /shop/*/invoices.',
    );
  }
  return new URL(`https://host${typed}`).pathname;
}

/** An empty list means no limit. */
export function withinPaths(limits: readonly string[], url: URL): boolean {
  if (limits.length === 0) return true;
  if (AMBIGUOUS.test(url.pathname)) return false;
  const segments = segmentsOf(url.pathname);
  return limits.some((limit) => segmentsOf(limit).every((pattern, i) => matches(pattern, segments[i] ?? '')));
}

function segmentsOf(path: string): string[] {
  return path.replace(/\/$/, '').split('/');
}

/** Greedy left-to-right matching, which unlike a generated regular expression cannot backtrack. */
function matches(pattern: string, segment: string): boolean {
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
