import { findCollapsed, findUnderEscapes, looksEscaped } from './escapes.ts';
import { isMaskedByFieldOnly, matchAt, type Needle, needlesFor, SHORTEST_NEEDLE, SWAPS } from './needle.ts';
import type { Span } from './span.ts';

const FILTER_BITS = 15;
const PLACES_TRIED = 4;

interface Anchor {
  needle: Needle;
  offset: number;
  next: Anchor | undefined;
}

/**
 * Finds any number of needles in one pass that skips most of the text. A window of each needle is filed under every
 * gram (run of characters) in it, so it is enough to look up one gram of the text per `stride` characters.
 */
class GramTable {
  readonly #gram: number;
  readonly #window: number;
  readonly #stride: number;
  readonly #anchors = new Map<number, Anchor>();
  /** How many anchors share the top bits of a hash. Zero spares the look-up in the map. */
  readonly #load = new Uint8Array(1 << FILTER_BITS);

  constructor(gram: number, window: number) {
    this.#gram = gram;
    this.#window = window;
    this.#stride = window - gram + 1;
  }

  add(needle: Needle): void {
    const first = this.#rarestWindow(needle.text);
    for (let offset = first; offset < first + this.#stride; offset++) {
      const hash = hashOf(needle.text, offset, this.#gram);
      this.#anchors.set(hash, { needle, offset, next: this.#anchors.get(hash) });
      this.#load[slotOf(hash)] = Math.min(255, (this.#load[slotOf(hash)] as number) + 1);
    }
  }

  find(text: string, spans: Span[]): void {
    if (this.#anchors.size === 0) return;
    const gram = this.#gram;
    const stride = this.#stride;
    const load = this.#load;
    for (let at = stride - 1; at + gram <= text.length; at += stride) {
      const hash = hashOf(text, at, gram);
      if (load[slotOf(hash)] === 0) continue;
      for (let anchor = this.#anchors.get(hash); anchor; anchor = anchor.next) {
        const span = matchAt(text, at - anchor.offset, anchor.needle);
        if (span) spans.push(span);
      }
    }
  }

  /** Tokens of one site share long parts. Filing them all under such a part would make the scan quadratic. */
  #rarestWindow(text: string): number {
    let best = { start: 0, load: Number.POSITIVE_INFINITY };
    for (let place = PLACES_TRIED; place >= 0 && best.load > 0; place--) {
      const start = Math.floor(((text.length - this.#window) * place) / PLACES_TRIED);
      const loadAt = (offset: number): number => this.#load[slotOf(hashOf(text, start + offset, this.#gram))] as number;
      const load = loadAt(0) + loadAt(this.#stride - 1);
      if (load < best.load) best = { start, load };
    }
    return best.start;
  }
}

/** Blind to letter case and to swapped characters. Thirty bits, so that V8 keeps it a small integer. */
function hashOf(text: string, start: number, length: number): number {
  let hash = 0;
  for (let at = start; at < start + length; at++) {
    hash = (Math.imul(hash, 131) + ((SWAPS[text.charCodeAt(at) & 255] as number) | 0x20)) | 0;
  }
  return Math.imul(hash, 0x9e3779b1) >>> 2;
}

function slotOf(hash: number): number {
  return hash >>> (30 - FILTER_BITS);
}

const LONG_NEEDLE = 16;

/** What comes before a password in a form body, a JSON object or a labelled line. */
const PASSWORD_LABEL = /(?:pass(?:w(?:or)?d|wort)?|pwd|secret)\d?\]?["']?[ \t]{0,3}[:=][ \t]{0,3}["']?/gi;
/** Past this many, looking for each word costs more than collapsing the text. */
const MAX_PHRASES = 16;

/** Finds every spelling of the secrets that it was given. */
export class NeedleIndex {
  readonly #short = new GramTable(3, SHORTEST_NEEDLE);
  /** Long needles, which are nearly all of them, allow a longer stride. */
  readonly #long = new GramTable(6, LONG_NEEDLE);
  /** The longest word of each needle with whitespace in it, which a page may have wrapped or indented. */
  readonly #phraseWords = new Set<string>();
  readonly #shortPasswords: string[] = [];
  #kindByKind = false;

  add(secret: string, isPassword: boolean): void {
    // Many cookies are URL-encoded, and their decoded needles are enough for that.
    this.#kindByKind ||= isPassword ? looksEscaped(secret) : secret.includes('\\');
    if (isPassword && secret !== '' && isMaskedByFieldOnly(secret)) this.#shortPasswords.push(secret);
    for (const needle of needlesFor(secret)) {
      (needle.text.length < LONG_NEEDLE ? this.#short : this.#long).add(needle);
      if (!/\s/.test(needle.text)) continue;
      this.#phraseWords.add(needle.text.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a)));
    }
  }

  /** Spans in no order, which may overlap. */
  find(text: string): Span[] {
    return findUnderEscapes(text, this.#findInLayer, this.#kindByKind);
  }

  readonly #findInLayer = (text: string): Span[] => {
    const spans = this.#findNeedles(text);
    if (this.#shortPasswords.length > 0) this.#findLabelled(text, spans);
    return this.#mayHoldPhrase(text) ? spans.concat(findCollapsed(text, this.#findNeedles)) : spans;
  };

  readonly #findNeedles = (text: string): Span[] => {
    const spans: Span[] = [];
    this.#short.find(text, spans);
    this.#long.find(text, spans);
    return spans;
  };

  #mayHoldPhrase(text: string): boolean {
    for (const word of this.#phraseWords) if (this.#phraseWords.size > MAX_PHRASES || text.includes(word)) return true;
    return false;
  }

  #findLabelled(text: string, spans: Span[]): void {
    for (let label = PASSWORD_LABEL.exec(text); label; label = PASSWORD_LABEL.exec(text)) {
      for (const password of this.#shortPasswords) {
        const span = matchAt(text, label.index + label[0].length, { text: password, form: 'word' });
        if (span) spans.push(span);
      }
    }
  }
}
