import type { Protocol } from 'devtools-protocol';
import type { CdpSession, Deliver } from './cdp.ts';
import type { Point } from './frame.ts';
import { bitsOf, type Modifier } from './keys.ts';

const DRAG_STEPS = 5;

export interface ClickOptions {
  button?: 'left' | 'right' | 'middle';
  /** 2 for a double click. */
  count?: number;
  modifiers?: Modifier[];
}

/** A tab's mouse. Events are trusted ones, and points are in the tab's viewport. */
export class Mouse {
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
}

function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}
