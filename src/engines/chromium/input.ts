import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';
import type { Point } from './frame.ts';
import { type KeyDefinition, keyNamed, MODIFIER_BITS, type Modifier, parseChord } from './keys.ts';

const DRAG_STEPS = 5;

/** On macOS these shortcuts belong to the menu bar, so a page gets them only as commands. */
const EDITING_COMMANDS: Record<string, string> = { a: 'selectAll', z: 'undo', y: 'redo' };

export interface ClickOptions {
  button?: 'left' | 'right' | 'middle';
  /** 2 for a double click. */
  count?: number;
  modifiers?: Modifier[];
}

/** Sends input events and waits until the page has handled them, or has opened a dialog. */
type Deliver = (events: () => Promise<unknown>) => Promise<void>;

/** A tab's mouse and keyboard. Events are trusted ones, and points are in the tab's viewport. */
export class TabInput {
  readonly #session: CdpSession;
  readonly #deliver: Deliver;

  constructor(session: CdpSession, deliver: Deliver) {
    this.#session = session;
    this.#deliver = deliver;
  }

  move(to: Point): Promise<void> {
    return this.#deliver(() => this.#mouse('mouseMoved', to));
  }

  /** The events go out together: sent alone, a move would wait for the next frame to be drawn. */
  click(at: Point, { button = 'left', count = 1, modifiers = [] }: ClickOptions = {}): Promise<void> {
    return this.#deliver(() => {
      const events = [this.#mouse('mouseMoved', at)];
      for (let clickCount = 1; clickCount <= count; clickCount++) {
        const details = { button, clickCount, modifiers: bitsOf(modifiers) };
        events.push(this.#mouse('mousePressed', at, details), this.#mouse('mouseReleased', at, details));
      }
      return Promise.all(events);
    });
  }

  wheel(at: Point, by: Point): Promise<void> {
    return this.#deliver(() => this.#mouse('mouseWheel', at, { deltaX: by.x, deltaY: by.y }));
  }

  /** Works for pages that follow the mouse, and for HTML drag and drop, which Chromium hands over to be finished. */
  drag(from: Point, to: Point): Promise<void> {
    return this.#deliver(async () => {
      const held = { button: 'left', clickCount: 1 } as const;
      let data: Protocol.Input.DragData | undefined;
      const stopListening = this.#session.on('Input.dragIntercepted', (event) => {
        data = event.data;
      });
      try {
        await this.#session.send('Input.setInterceptDrags', { enabled: true });
        await Promise.all([this.#mouse('mouseMoved', from), this.#mouse('mousePressed', from, held)]);
        for (let step = 1; step <= DRAG_STEPS && !data; step++) {
          await this.#mouse('mouseMoved', between(from, to, step / DRAG_STEPS), { button: 'left' });
        }
        await (data ? this.#drop(to, data) : this.#mouse('mouseReleased', to, held));
      } finally {
        stopListening();
      }
    });
  }

  /** Puts text into the focused field at once, as pasting does. No key events are sent. */
  insertText(text: string): Promise<void> {
    return this.#deliver(() => this.#session.send('Input.insertText', { text }));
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

  async #drop(at: Point, data: Protocol.Input.DragData): Promise<void> {
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await this.#session.send('Input.dispatchDragEvent', { type, x: at.x, y: at.y, data });
    }
  }

  #mouse(
    type: Protocol.Input.DispatchMouseEventRequest['type'],
    { x, y }: Point,
    details?: Partial<Protocol.Input.DispatchMouseEventRequest>,
  ): Promise<void> {
    return this.#session.send('Input.dispatchMouseEvent', { type, x, y, ...details });
  }

  #key(type: 'keyDown' | 'keyUp', key: KeyDefinition, held: Modifier[], commands?: string[]): Promise<void> {
    return this.#session.send('Input.dispatchKeyEvent', { type, ...key, modifiers: bitsOf(held), commands });
  }
}

function bitsOf(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, name) => bits | MODIFIER_BITS[name], 0);
}

function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}
