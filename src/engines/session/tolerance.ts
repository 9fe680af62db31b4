import { EMPTY_SESSION, type SessionState, type StoredCookie } from '../../contract/session.ts';
import { sessionTokens } from '../../core/redact/session-tokens.ts';

export type Engine = 'get' | 'browser';

/** How many loads must leave every token as it was. A page's scripts have more ways to spend one. */
const CALM_LOADS: Record<Engine, number> = { get: 1, browser: 2 };
/** After a pause a token may have run out, and the next load renews it. */
const CALM_FOR_MS = 5000;

/** A token that is renewed now and then may be due at any moment, however calm the loads in between. */
const WARY_FOR_MS = 60 * 60_000;

/** Knows whether two loads may use a session at once: only while loads are seen to spend none of its tokens. */
export class Tolerance {
  readonly #seen = { get: unseen(), browser: unseen() };

  /** Whether a token has lately been replaced. */
  get rotates(): boolean {
    return performance.now() - this.#seen.browser.spentAt < WARY_FOR_MS;
  }

  /** Whether the engine's loads have been seen to spend nothing. */
  isCalm(engine: Engine): boolean {
    const { loads, spentAt } = this.#seen[engine];
    return loads >= CALM_LOADS[engine] && performance.now() - spentAt >= WARY_FOR_MS;
  }

  allowsOverlap(engine: Engine, { cookies }: SessionState = EMPTY_SESSION): boolean {
    const sinceMs = performance.now() - this.#seen[engine].at;
    const runsOut = ({ expires, httpOnly }: StoredCookie): boolean =>
      httpOnly && Math.abs(expires * 1000 - Date.now()) < CALM_FOR_MS;
    return this.isCalm(engine) && sinceMs < CALM_FOR_MS && !cookies.some(runsOut);
  }

  noteLoad(engine: Engine, before: SessionState, after: SessionState): void {
    const now = performance.now();
    const { get, browser } = this.#seen;
    Object.assign(this.#seen[engine], { loads: this.#seen[engine].loads + 1, at: now });
    if (before === after) return;
    // What only a page's scripts can reach, no GET spends.
    const isCookieSpent = replacesSome(hiddenCookies, before, after);
    if (!isCookieSpent && !replacesSome(sessionTokens, before, after)) return;
    browser.spentAt = now;
    if (isCookieSpent || engine === 'get') get.spentAt = now;
  }

  /** Has the next load go alone. */
  pause(): void {
    for (const seen of Object.values(this.#seen)) seen.at = Number.NEGATIVE_INFINITY;
  }
}

function unseen(): { loads: number; at: number; spentAt: number } {
  return { loads: 0, at: Number.NEGATIVE_INFINITY, spentAt: Number.NEGATIVE_INFINITY };
}

/** One that only goes, such as a cookie that carried a notice, was not spent on a new one. */
function replacesSome(tokensOf: (state: SessionState) => string[], before: SessionState, after: SessionState): boolean {
  const [had, has] = [new Set(tokensOf(before)), new Set(tokensOf(after))];
  return [...had].some((token) => !has.has(token)) && [...has].some((token) => !had.has(token));
}

/** An HttpOnly cookie counts whatever it looks like. */
function hiddenCookies({ cookies }: SessionState): string[] {
  return cookies.flatMap(({ name, value, httpOnly }) => (httpOnly ? `${name}=${value}` : []));
}
