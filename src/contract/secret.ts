const PLACEHOLDER = '[secret]';

/**
 * A value that must not be printed. Logging, string conversion and JSON all give `[secret]`.
 *
 * Call `reveal` only at the point of use, and never keep the result in an object that travels.
 */
export class Secret<T = string> {
  readonly #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  reveal(): T {
    return this.#value;
  }

  toString(): string {
    return PLACEHOLDER;
  }

  toJSON(): string {
    return PLACEHOLDER;
  }
}
