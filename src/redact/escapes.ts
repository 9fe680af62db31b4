import { decodeHTML } from 'entities/decode';
import type { Span } from './span.ts';

/** A URL inside a URL inside JSON is three layers. */
const MAX_LAYERS = 3;

const TAIL = '%[89ab][\\da-f]';
const ESCAPE = [
  `%(?:[cd][\\da-f]${TAIL}|e[\\da-f](?:${TAIL}){2}|f[0-4](?:${TAIL}){3}|u[\\da-f]{4}|[\\da-f]{2})`,
  '&(?:#\\d{1,7};?|#x[\\da-f]{1,6};?|[a-z][a-z\\d]{1,31};)',
  '\\\\(?:u[\\da-f]{4}|x[\\da-f]{2}|[^a-z\\d]|[bfnrt])',
].join('|');
const ESCAPES = new RegExp(ESCAPE, 'gi');
const ESCAPES_AND_GAPS = new RegExp(`${ESCAPE}|\\s{2,}|[^\\S ]`, 'gi');
const CONTROLS: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

function decodeEscape(written: string): string {
  const [mark, letter = ''] = written;
  if (mark === '&') return decodeHTML(written);
  if (mark !== '%' && mark !== '\\') return ' ';
  if (written.length === 2) return CONTROLS[letter] ?? letter;
  if (written[3] === '%') return Buffer.from(written.replaceAll('%', ''), 'hex').toString();
  return String.fromCharCode(Number.parseInt(written.slice(written.length === 3 ? 1 : 2), 16));
}

/** Text with one layer of URL, HTML and JSON escapes undone, and the way back to positions in the original. */
class Unescaped {
  readonly text: string;
  /** Pairs of positions from which the two texts run in step again. */
  readonly #here: number[] = [0];
  readonly #there: number[] = [0];

  constructor(original: string, collapse: boolean) {
    let removed = 0;
    this.text = original.replace(collapse ? ESCAPES_AND_GAPS : ESCAPES, (written: string, at: number) => {
      const decoded = decodeEscape(written);
      removed += written.length - decoded.length;
      this.#there.push(at + written.length);
      this.#here.push(at + written.length - removed);
      return decoded;
    });
  }

  originalPosition(position: number): number {
    let low = 0;
    for (let high = this.#here.length; high - low > 1; ) {
      const middle = (low + high) >>> 1;
      if ((this.#here[middle] as number) <= position) low = middle;
      else high = middle;
    }
    return (this.#there[low] as number) + position - (this.#here[low] as number);
  }
}

/**
 * Runs `find` on the text and on each layer of escapes under it, and gives the spans as positions in `text`.
 * Undoing the page's escapes, unlike escaping the secret, covers every choice of which characters to escape.
 *
 * @param collapse also turn each run of whitespace into one space
 */
export function findUnderEscapes(
  text: string,
  find: (layer: string) => Span[],
  collapse = false,
  layers = MAX_LAYERS,
): Span[] {
  const spans = find(text);
  if (layers === 0 || !(collapse || text.includes('%') || text.includes('&') || text.includes('\\'))) return spans;
  const inner = new Unescaped(text, collapse);
  if (inner.text === text) return spans;
  for (const { start, end } of findUnderEscapes(inner.text, find, collapse, layers - 1)) {
    spans.push({ start: inner.originalPosition(start), end: inner.originalPosition(end) });
  }
  return spans;
}

/** The text itself, then what each layer of escapes decodes to. */
export function escapeLayers(text: string, collapse = false): string[] {
  const layers: string[] = [];
  const keep = (layer: string): Span[] => {
    layers.push(layer);
    return [];
  };
  findUnderEscapes(text, keep, collapse);
  return layers;
}
