import type { Secret } from '../../contract/secret.ts';
import type { SessionState } from '../../contract/session.ts';
import { findUnderEscapes } from './escapes.ts';
import { SHORTEST_NEEDLE } from './needle.ts';
import { NeedleIndex } from './needle-index.ts';
import { hasSessionCookie, sessionTokens } from './session-tokens.ts';
import { joinSpans, replaceSpans, type Span } from './span.ts';
import { kindOfName } from './token-shape.ts';
import { isOAuthField, urlSecrets } from './url-secrets.ts';

export type { Span };

/** What stands in a secret's place. */
export const MASK = '[redacted]';

/** A `word` is masked only where no letter or digit touches it. */
export type SecretKind = 'password' | 'code' | 'token' | 'word';
type Source = SecretKind | 'session';

/** How many recent values of each source are always kept. The latest session's own values come on top. */
const KEPT: Record<Source, number> = { password: 10_000, code: 100, token: 10_000, word: 1000, session: 500 };

/** A redactor's secrets in clear, for a worker thread and nothing else. */
export type ExportedRedactor = Record<Source, string[]>;

const mask = (): string => MASK;

/**
 * Masks known secrets in text: as typed, HTML-, JSON-, URL- and form-encoded, in base64 and in hex.
 * Build one per session and reuse it. Mask before escaping, searching or paging.
 *
 * @example
 * const redactor = new Redactor();
 * redactor.add(new Secret('tr0ub4dor&3'), 'password');
 * redactor.text('You typed tr0ub4dor%263'); // 'You typed [redacted]'
 */
export class Redactor {
  /** Each set runs from the value seen longest ago to the latest. */
  readonly #known: Record<Source, Set<string>> = {
    password: new Set(),
    code: new Set(),
    token: new Set(),
    word: new Set(),
    session: new Set(),
  };
  /** Built at the first scan, and again after old values were dropped. */
  #index: NeedleIndex | undefined;
  #latestSession: SessionState | undefined;
  /** Stays true while the session is renewed, or data would be learnt as secret in between. */
  #hasSessionCookie = false;

  /** Rebuilds a redactor from what `export` gave. */
  static from(exported: ExportedRedactor): Redactor {
    const redactor = new Redactor();
    for (const source of Object.keys(exported) as Source[]) redactor.#known[source] = new Set(exported[source]);
    return redactor;
  }

  /** The secrets in a form that survives `postMessage`. Never log or store it. */
  export(): ExportedRedactor {
    return Object.fromEntries(Object.entries(this.#known).map(([key, set]) => [key, [...set]])) as ExportedRedactor;
  }

  /** Learns one secret. */
  add(secret: Secret, kind: SecretKind): void {
    this.#learn(kind, [secret.reveal()]);
  }

  /** Learns a session's cookies and the tokens in its storage. Those of recent earlier sessions stay known. */
  addSession(state: SessionState): void {
    if (state === this.#latestSession) return;
    this.#latestSession = state;
    this.#hasSessionCookie ||= hasSessionCookie(state);
    this.#learn('session', sessionTokens(state, !this.#hasSessionCookie));
  }

  /** Where secrets stand in the text: in order, and not overlapping. */
  spans(text: string): Span[] {
    if (text.length < SHORTEST_NEEDLE) return [];
    this.#index ??= this.#buildIndex();
    // The mask's own word may be a password too.
    const spans = this.#index.find(text).filter(({ start, end }) => text.slice(start - 1, end + 1) !== MASK);
    return spans.length > 1 ? joinSpans(spans) : spans;
  }

  /** The text with every known secret masked. */
  text(text: string): string {
    return replaceSpans(text, this.spans(text), mask);
  }

  /** Like `spans`, and also finds OAuth codes and tokens that Keyporter never held. */
  urlSpans(url: string): Span[] {
    return joinSpans([...this.spans(url), ...findUnderEscapes(url, urlSecrets)]);
  }

  /** Masks an address, or a message that may quote one. */
  url(url: string): string {
    return replaceSpans(url, this.urlSpans(url), mask);
  }

  /**
   * Masks the value of a named field, such as a form input or a JSON property. The name lets it catch a secret that
   * is too short to mask in prose: `admin` is masked under `password`, and kept under `username`.
   */
  field(name: string, value: string): string {
    const bare = value.trim();
    if (bare === '') return value;
    const { password, code, token, session } = this.#known;
    if ((bare.length < SHORTEST_NEEDLE && session.has(`${name}=${bare}`)) || isOAuthField(name, bare)) return MASK;
    const isKnown = password.has(value) || password.has(bare) || code.has(bare) || token.has(bare);
    return isKnown && ['password', 'credential'].includes(kindOfName(name)) ? MASK : this.text(value);
  }

  #learn(source: Source, values: string[]): void {
    const known = this.#known[source];
    for (const value of values) {
      if (!known.delete(value)) this.#index?.add(value, source === 'password', source === 'word');
      known.add(value);
    }
    // Dropping means building the index again, so it happens in batches.
    const kept = KEPT[source] + values.length;
    if (known.size < 2 * kept) return;
    this.#known[source] = new Set([...known].slice(-kept));
    this.#index = undefined;
  }

  #buildIndex(): NeedleIndex {
    const index = new NeedleIndex();
    for (const [source, values] of Object.entries(this.#known)) {
      for (const value of values) index.add(value, source === 'password', source === 'word');
    }
    return index;
  }
}
