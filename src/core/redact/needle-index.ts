import { findCollapsed, findUnderEscapes, looksEscaped } from './escapes.ts';
import { GramTable } from './gram-table.ts';
import { isMaskedByFieldOnly, matchAt, needlesFor, SHORTEST_NEEDLE } from './needle.ts';
import type { Span } from './span.ts';

/** The longer a table's needles, the longer its stride. Most sessions leave the slowest table empty. */
const WINDOWS = [22, 10, SHORTEST_NEEDLE];
/** What comes before a password in a form body, a JSON object or a labelled line. */
const PASSWORD_LABEL = /(?:pass(?:w(?:or)?d|wort)?|pwd|secret)\d?\]?["']?[ \t]{0,3}[:=][ \t]{0,3}["']?/gi;
/** Past this many, looking for each word costs more than collapsing the text. */
const MAX_PHRASES = 16;

/** Finds every spelling of the secrets that it was given. */
export class NeedleIndex {
  readonly #tables = WINDOWS.map((window) => new GramTable(window));
  /** The longest word of each needle with whitespace in it, which a page may have wrapped or indented. */
  readonly #phraseWords = new Set<string>();
  readonly #shortPasswords: string[] = [];
  #kindByKind = false;
  #isEmpty = true;

  add(secret: string, isPassword: boolean, isWord: boolean): void {
    this.#isEmpty = false;
    // Many cookies are URL-encoded, and their decoded needles are enough for that.
    this.#kindByKind ||= isPassword ? looksEscaped(secret) : secret.includes('\\');
    if (isPassword && secret !== '' && isMaskedByFieldOnly(secret)) this.#shortPasswords.push(secret);
    for (const needle of needlesFor(secret)) {
      if (isWord && needle.form === 'anywhere') needle.form = 'word';
      this.#tables.find(({ window }) => window <= needle.text.length)?.add(needle);
      if (!/\s/.test(needle.text)) continue;
      this.#phraseWords.add(needle.text.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a)));
    }
  }

  /** Spans in no order, which may overlap. */
  find(text: string): Span[] {
    return this.#isEmpty ? [] : findUnderEscapes(text, this.#findInLayer, this.#kindByKind);
  }

  readonly #findInLayer = (text: string): Span[] => {
    const spans = this.#findNeedles(text);
    if (this.#shortPasswords.length > 0) this.#findLabelled(text, spans);
    return this.#mayHoldPhrase(text) ? spans.concat(findCollapsed(text, this.#findNeedles)) : spans;
  };

  readonly #findNeedles = (text: string): Span[] => {
    const spans: Span[] = [];
    for (const table of this.#tables) table.find(text, spans);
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
