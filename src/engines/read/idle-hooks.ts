import { placeOfChoice } from '../readable/choices.ts';

const MOST_HOOKS = 5000;
/** A place that has held more words than this holds data, such as names, and not a choice among a few states. */
const MOST_CHOICES = 6;

/** The hooks of the pages of one kind that agreed with the browser. */
export class IdleHooks {
  readonly #seen = new Set<string>();
  readonly #choices = new Map<string, number>();
  /** Those that were new on a page that did not agree. */
  readonly #blamed = new Set<string>();

  hasAll(hooks: string[]): boolean {
    return hooks.every((hook) => this.#has(hook));
  }

  add(hooks: string[]): void {
    if (this.#seen.size > MOST_HOOKS) this.clear();
    for (const hook of hooks) {
      if (this.#has(hook)) continue;
      this.#seen.add(hook);
      const place = placeOfChoice(hook);
      if (place) this.#choices.set(place, (this.#choices.get(place) ?? 0) + 1);
    }
  }

  blame(hooks: string[]): void {
    for (const hook of hooks) if (!this.#has(hook) && this.#blamed.size < MOST_HOOKS) this.#blamed.add(hook);
  }

  clear(): void {
    this.#seen.clear();
    this.#choices.clear();
  }

  #has(hook: string): boolean {
    if (this.#seen.has(hook)) return true;
    return (this.#choices.get(placeOfChoice(hook) ?? '') ?? 0) >= MOST_CHOICES && !this.#blamed.has(hook);
  }
}
