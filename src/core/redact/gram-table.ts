import { matchAt, type Needle, SWAPS } from './needle.ts';
import type { Span } from './span.ts';

const GRAM = 4;
const FILTER_BITS = 15;
const PLACES_TRIED = 4;
const FOLDED = SWAPS.map((code) => code | 0x20);

interface Anchor {
  needle: Needle;
  offset: number;
  next: Anchor | undefined;
}

/** Of four characters, blind to letter case and swapped characters. Thirty bits, so that V8 keeps it a small integer. */
function hashAt(text: string, at: number): number {
  const gram =
    (FOLDED[text.charCodeAt(at) & 255] as number) |
    ((FOLDED[text.charCodeAt(at + 1) & 255] as number) << 8) |
    ((FOLDED[text.charCodeAt(at + 2) & 255] as number) << 16) |
    ((FOLDED[text.charCodeAt(at + 3) & 255] as number) << 24);
  return Math.imul(gram, 0x9e3779b1) >>> 2;
}

function bucketOf(hash: number): number {
  return hash >>> (30 - FILTER_BITS);
}

/**
 * Finds any number of needles in one pass that skips most of the text. A window of each needle is filed under every
 * gram (run of four characters) in it, so it is enough to look up one gram of the text per stride.
 */
export class GramTable {
  /** The least length of a needle in this table. */
  readonly window: number;
  readonly #stride: number;
  readonly #anchors = new Map<number, Anchor>();
  /** How many anchors share the top bits of a hash. Zero spares the look-up in the map. Most tables never need it. */
  #load = new Uint8ClampedArray(0);

  constructor(window: number) {
    this.window = window;
    this.#stride = window - GRAM + 1;
  }

  add(needle: Needle): void {
    if (this.#anchors.size === 0) this.#load = new Uint8ClampedArray(1 << FILTER_BITS);
    const first = this.#rarestWindow(needle.text);
    for (let offset = first; offset < first + this.#stride; offset++) {
      const hash = hashAt(needle.text, offset);
      this.#anchors.set(hash, { needle, offset, next: this.#anchors.get(hash) });
      this.#load[bucketOf(hash)] = this.#loadAt(needle.text, offset) + 1;
    }
  }

  /** Adds each match in the text to `spans`. */
  find(text: string, spans: Span[]): void {
    if (this.#anchors.size === 0) return;
    const stride = this.#stride;
    const load = this.#load;
    for (let at = stride - 1, last = text.length - GRAM; at <= last; at += stride) {
      const hash = hashAt(text, at);
      if (load[bucketOf(hash)] === 0) continue;
      for (let anchor = this.#anchors.get(hash); anchor; anchor = anchor.next) {
        const span = matchAt(text, at - anchor.offset, anchor.needle);
        if (span) spans.push(span);
      }
    }
  }

  #loadAt(text: string, offset: number): number {
    return this.#load[bucketOf(hashAt(text, offset))] as number;
  }

  /** Tokens of one site share long parts. Filing them all under such a part would make the scan quadratic. */
  #rarestWindow(text: string): number {
    let best = { start: 0, load: Number.POSITIVE_INFINITY };
    for (let place = PLACES_TRIED; place >= 0 && best.load > 0; place--) {
      const start = Math.floor(((text.length - this.window) * place) / PLACES_TRIED);
      const load = this.#loadAt(text, start) + this.#loadAt(text, start + this.#stride - 1);
      if (load < best.load) best = { start, load };
    }
    return best.start;
  }
}
