import { NeedleIndex } from '../../../core/redact/needle-index.ts';
import { joinSpans, type Span } from '../../../core/redact/span.ts';
import { tooComplex } from '../limits.ts';
import { labelledCredentials } from './labelled.ts';
import { labelAtEnd } from './labels.ts';
import { addressPasswords, shapedCredentials } from './shapes.ts';
import { REACH, stretchAt } from './stretch.ts';

/** Past this many on one page it is refused. Twice as many are remembered. */
const MOST_ON_A_PAGE = 2500;
/** No label and value, and no token, is shorter. */
const SHORTEST_TEXT = 16;
const SHORTEST_VALUE = 6;
const OWN_TEXTS_KEPT = 200;
/** A shorter value could be hit by typing a long list of guesses. */
const [UNGUESSABLE_LENGTH, SHORT_TEXT] = [16, 200];
const MAY_BE_LABEL = /key|token|secret|code|pass|cred|seed|auth|cl[aé]|chave|jeton|[^\0-\x7f]/i;

/** A run's credentials in clear, for a worker thread and nothing else. */
export interface ExportedCredentials {
  known: string[];
  own: string[];
}

/** Where a text has credentials, by their shapes and their labels. The spans are in order and do not overlap. */
export function credentialsIn(text: string): Span[] {
  if (text.length < SHORTEST_TEXT) return [];
  return joinSpans(shapedCredentials(text).concat(addressPasswords(text), labelledCredentials(text)));
}

/**
 * The credentials that pages have shown to one run: API keys, private keys, recovery codes and set-up keys. Each is
 * found once, where its shape or label gives it away, and from then on is masked like any secret, wherever and however
 * it is written. They are not taught to a session's redactor, which other grants share.
 */
export class Credentials {
  #known = new Set<string>();
  #index = new NeedleIndex();
  /** What the agent itself has put into fields, which is no secret from it. */
  readonly #own: string[];
  /** The credentials among that. */
  readonly #typed = new Set<string>();

  constructor({ known, own }: ExportedCredentials = { known: [], own: [] }) {
    this.#own = own;
    this.add(known);
  }

  /** Those that the agent typed since the last call. It reads them back, and nothing that is stored may. */
  takeTyped(): string[] {
    const typed = [...this.#typed];
    this.#typed.clear();
    return typed;
  }

  get isEmpty(): boolean {
    return this.#known.size === 0;
  }

  /** Never log or store it. */
  export(): ExportedCredentials {
    return { known: [...this.#known], own: this.#own };
  }

  noteOwn(text: string): void {
    if (this.#own.push(text) > OWN_TEXTS_KEPT) this.#own.shift();
  }

  /** Learns those of a page, as a `Layout` wrote it. @throws `page_too_complex` for more than can be remembered */
  learnPage(layout: string): void {
    if (this.learn(layout).length > MOST_ON_A_PAGE)
      throw tooComplex(`This page shows over ${MOST_ON_A_PAGE} credentials, which is more than can be masked.`);
  }

  /** Learns those of a text, and tells where they are. */
  learn(text: string): Span[] {
    return this.#learnAt(text, credentialsIn(text));
  }

  /** A file such as `recovery-codes.txt` has no label but its name, which then heads its start. */
  learnUnderName(fileName: string, text: string): void {
    const stem = fileName.replace(/\.\w+$/, '').replace(/[\W\d_]+$/, '');
    if (labelAtEnd(stem)) this.learn(`# ${stem}\n${stretchAt(text, 0, REACH.list)}`);
  }

  /** Learns those of an address. Its parameters' names are left to the rules for addresses. */
  learnAddress(url: string): void {
    if (url.length >= SHORTEST_TEXT) this.#learnAt(url, shapedCredentials(url));
  }

  /** Learns those of a named value, such as a cell under its column's head, and tells where in the value they are. */
  learnField(name: string, value: string): Span[] {
    if (value.length < SHORTEST_VALUE || !MAY_BE_LABEL.test(name) || !labelAtEnd(name)) return this.learn(value);
    const label = `${name}:\n`;
    const inValue = this.learn(label + value).filter(({ start }) => start >= label.length);
    return inValue.map(({ start, end }) => ({ start: start - label.length, end: end - label.length }));
  }

  add(values: string[]): void {
    const fresh = values.filter((value) => !this.#known.has(value));
    if (this.#known.size + fresh.length > 2 * MOST_ON_A_PAGE) {
      const kept = [
        ...new Set([...this.#known, ...fresh].slice(-MOST_ON_A_PAGE / 2).concat(values.slice(-MOST_ON_A_PAGE))),
      ];
      [this.#known, this.#index] = [new Set(), new NeedleIndex()];
      this.#remember(kept);
    } else this.#remember(fresh);
  }

  /** Where the learnt ones stand in a text, in no order. */
  spans(text: string): Span[] {
    return this.#index.find(text);
  }

  #remember(values: string[]): void {
    for (const value of values) {
      if (this.#known.has(value)) continue;
      this.#known.add(value);
      for (const spelling of new Set([value, value.replace(/\s+/g, '')])) this.#index.add(spelling, false, false);
    }
  }

  #learnAt(text: string, found: Span[]): Span[] {
    if (found.length === 0) return found;
    const spans = found.filter(({ start, end }) => !this.#isOwn(text.slice(start, end)));
    // A slice would keep the whole page in memory.
    this.add(spans.slice(0, MOST_ON_A_PAGE).map(({ start, end }) => Buffer.from(text.slice(start, end)).toString()));
    return spans;
  }

  /** What was masked once stays so, or typing would test guesses at it. */
  #isOwn(value: string): boolean {
    if (this.#known.has(value)) return false;
    const isOwn = this.#own.some(
      (text) => (value.length >= UNGUESSABLE_LENGTH || text.length <= SHORT_TEXT) && text.includes(value),
    );
    if (isOwn && this.#typed.size < MOST_ON_A_PAGE) this.#typed.add(value);
    return isOwn;
  }
}
