import { decodeHTML } from 'entities/decode';
import type { Span } from './span.ts';

/** A URL inside a URL inside JSON is three layers. */
const MAX_LAYERS = 3;

const TAIL = '%[89ab][\\da-f]';
const KINDS = [
  `%(?:[cd][\\da-f]${TAIL}|e[\\da-f](?:${TAIL}){2}|f[0-4](?:${TAIL}){3}|u[\\da-f]{4}|[\\da-f]{2})`,
  '&(?:#\\d{1,7};?|#x[\\da-f]{1,6};?|[a-z][a-z\\d]{1,31};)',
  '\\\\(?:u[\\da-f]{4}|x[\\da-f]{2}|[^a-z\\d%&]|[bfnrt])',
];
const ALL_KINDS = [new RegExp(KINDS.join('|'), 'gi')];
const EACH_KIND = KINDS.map((kind) => new RegExp(kind, 'gi'));
const GAPS = /\s{2,}|[^\S ]/g;
const CONTROLS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

function decodeEscape(written: string): string {
  const [mark, letter = ''] = written;
  if (mark === '&') return decodeHTML(written);
  if (written.length === 2) return CONTROLS[letter] ?? letter;
  if (written[3] === '%') return Buffer.from(written.replaceAll('%', ''), 'hex').toString();
  return String.fromCharCode(Number.parseInt(written.slice(written.length === 3 ? 1 : 2), 16));
}

type Find = (text: string) => Span[];

/** Rewrites the text, runs `find` on the result, and gives the spans as positions in the original. */
function findRewritten(text: string, pattern: RegExp, rewrite: (written: string) => string, find: Find): Span[] {
  // Pairs of positions from which the two texts run in step again.
  const inOriginal = [0];
  const inRewritten = [0];
  let removed = 0;
  const rewritten = text.replace(pattern, (written: string, at: number) => {
    const replacement = rewrite(written);
    removed += written.length - replacement.length;
    inOriginal.push(at + written.length);
    inRewritten.push(at + written.length - removed);
    return replacement;
  });
  const back = (position: number): number => {
    const step = lastAtOrBefore(inRewritten, position);
    return (inOriginal[step] as number) + position - (inRewritten[step] as number);
  };
  return rewritten === text ? [] : find(rewritten).map(({ start, end }) => ({ start: back(start), end: back(end) }));
}

function lastAtOrBefore(ascending: number[], limit: number): number {
  let low = 0;
  for (let high = ascending.length; high - low > 1; ) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] as number) <= limit) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * Runs `find` on the text and on each layer of URL, HTML and JSON escapes under it. Undoing the page's escapes,
 * unlike escaping the secret, covers every choice of which characters to escape.
 *
 * @param kindByKind undo one kind of escape at a time, in every order. It is slower, and needed only for a secret
 *   that `looksEscaped`.
 */
export function findUnderEscapes(text: string, find: Find, kindByKind = false, layers = MAX_LAYERS): Span[] {
  const spans = find(text);
  if (layers === 0 || !(text.includes('%') || text.includes('&') || text.includes('\\'))) return spans;
  const findInner = (inner: string): Span[] => findUnderEscapes(inner, find, kindByKind, layers - 1);
  return spans.concat(
    ...(kindByKind ? EACH_KIND : ALL_KINDS).map((kind) => findRewritten(text, kind, decodeEscape, findInner)),
  );
}

/** Whether part of a secret could be taken for an escape, alone or with the text after it. */
export function looksEscaped(secret: string): boolean {
  return /\\|%[\da-f]?$/i.test(secret) || escapeLayers(secret).length > 1;
}

/** Runs `find` on the text with each run of whitespace as one space, if that changes it. */
export function findCollapsed(text: string, find: Find): Span[] {
  return findRewritten(text, GAPS, () => ' ', find);
}

/** The text itself, then what each layer of escapes decodes to. */
export function escapeLayers(text: string): string[] {
  const layers: string[] = [];
  findUnderEscapes(text, (layer) => {
    layers.push(layer);
    return [];
  });
  return layers;
}
