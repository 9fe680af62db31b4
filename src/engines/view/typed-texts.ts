import { Secret } from '../../contract/secret.ts';
import { Redactor } from '../../core/redact/redactor.ts';

/** Far more than are typed before their steps are written. */
const PLAIN_KEPT = 1000;

/** What an agent itself has typed in a run, by the kind of field that it went into. */
export class TypedTexts {
  /** Knows what went into password and code fields, so that an echo of it is not stored either. */
  readonly redactor = new Redactor();
  readonly #secret = new Set<string>();
  readonly #plain: string[] = [];

  get hasSecrets(): boolean {
    return this.#secret.size > 0;
  }

  note(text: string, field: 'plain' | 'secret'): void {
    if (field === 'plain') {
      if (this.#plain.push(text) > PLAIN_KEPT) this.#plain.shift();
    } else if (text !== '') {
      this.#secret.add(text);
      this.redactor.add(new Secret(text), 'password');
    }
  }

  isSecret(text: string): boolean {
    return this.#secret.has(text);
  }

  /** False too for a text that never reached a field, since it may have been meant for a password field. */
  isPlain(text: string): boolean {
    return this.#plain.includes(text) && !this.#secret.has(text);
  }
}
