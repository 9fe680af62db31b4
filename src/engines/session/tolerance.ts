import type { SessionState } from '../../contract/session.ts';
import { sessionTokens } from '../../core/redact/session-tokens.ts';

export type Engine = 'get' | 'browser';

/** How many loads in a row must leave every token as it was. A page's scripts have more ways to spend one. */
const CALM_LOADS: Record<Engine, number> = { get: 1, browser: 2 };
/** After a pause a token may have run out, and the next load renews it. */
const CALM_FOR_MS = 5000;

/** Knows whether two loads may use a session at once: only while loads are seen to spend none of its tokens. */
export class Tolerance {
  /** Whether a token has ever been replaced. */
  rotates = false;
  readonly #calm = { get: { loads: 0, at: 0 }, browser: { loads: 0, at: 0 } };

  allowsOverlap(engine: Engine): boolean {
    const { loads, at } = this.#calm[engine];
    return loads >= CALM_LOADS[engine] && performance.now() - at < CALM_FOR_MS;
  }

  noteLoad(engine: Engine, before: SessionState, after: SessionState): void {
    if (before !== after && hasSpentToken(before, after)) {
      this.rotates = true;
      this.forget();
    } else {
      this.#calm[engine] = { loads: this.#calm[engine].loads + 1, at: performance.now() };
    }
  }

  forget(): void {
    for (const calm of Object.values(this.#calm)) calm.loads = 0;
  }
}

function hasSpentToken(before: SessionState, after: SessionState): boolean {
  const kept = new Set(tokensOf(after));
  return tokensOf(before).some((token) => !kept.has(token));
}

/** An HttpOnly cookie counts whatever it looks like. */
function tokensOf(state: SessionState): string[] {
  const hidden = state.cookies.filter(({ httpOnly }) => httpOnly);
  return [...sessionTokens(state), ...hidden.map(({ name, value }) => `${name}=${value}`)];
}
