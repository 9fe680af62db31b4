import type { CdpSession, Deliver } from './cdp.ts';
import { bitsOf, type KeyDefinition, keyNamed, type Modifier, parseChord } from './keys.ts';

/** On macOS these shortcuts belong to the menu bar, so a page gets them only as commands. */
const EDITING_COMMANDS: Record<string, string> = { a: 'selectAll', z: 'undo', y: 'redo' };

/** A tab's keyboard. Its events are trusted ones. */
export class Keyboard {
  readonly #session: CdpSession;
  readonly #deliver: Deliver;

  constructor(session: CdpSession, deliver: Deliver) {
    this.#session = session;
    this.#deliver = deliver;
  }

  /** Puts text into the focused field at once, as pasting does. No key events are sent. */
  insertText(text: string): Promise<void> {
    return this.#deliver(() => this.#session.send('Input.insertText', { text }));
  }

  /** Presses a key for each character. They go out together, and the page handles them in order. */
  type(text: string): Promise<void> {
    const strokes = [...text].flatMap((character) => {
      const key = keyNamed(character);
      const held: Modifier[] = /[A-Z~!@#$%^&*()_+{}|:"<>?]/.test(character) ? ['Shift'] : [];
      return [() => this.#key('keyDown', key, held), () => this.#key('keyUp', key, held)];
    });
    return this.#deliver(() => Promise.all(strokes.map((stroke) => stroke())));
  }

  /** Presses and releases a key or a chord: `Enter`, `7`, `Control+a`. */
  async press(chord: string): Promise<void> {
    const { modifiers, key } = parseChord(chord);
    const shortcut = modifiers.some((modifier) => modifier !== 'Shift');
    const command = shortcut && modifiers.length === 1 && modifiers[0] !== 'Alt' && EDITING_COMMANDS[key.key];
    await this.#deliver(() =>
      Promise.all([
        ...modifiers.map((name, index) => this.#key('keyDown', keyNamed(name), modifiers.slice(0, index + 1))),
        this.#key('keyDown', shortcut ? { ...key, text: undefined } : key, modifiers, command ? [command] : []),
        this.#key('keyUp', key, modifiers),
        ...modifiers.map((name, index) => this.#key('keyUp', keyNamed(name), modifiers.slice(index + 1))),
      ]),
    );
  }

  #key(type: 'keyDown' | 'keyUp', key: KeyDefinition, held: Modifier[], commands?: string[]): Promise<void> {
    return this.#session.send('Input.dispatchKeyEvent', { type, ...key, modifiers: bitsOf(held), commands });
  }
}
