import { setTimeout as sleep } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession, Deliver } from './cdp.ts';
import type { Point } from './frame.ts';
import { bitsOf, keyNamed, type Modifier } from './keys.ts';

const DRAG_STEPS = 8;
/** Pages take a press for a drag once the pointer has gone a few pixels, and some only while it is still on the handle. */
const FIRST_MOVES_PX = [3, 7, 12];
/** Sortable lists look at a held pointer on a timer of their own. */
const DWELL_MS = 60;
const HELD = { button: 'left', force: 0.5 } as const;

type DragData = Protocol.Input.DragData;

export interface ClickOptions {
  /** The middle one is left out: it pastes the last selection, whichever site that was on. */
  button?: 'left' | 'right';
  /** 2 for a double click. */
  count?: number;
  modifiers?: Modifier[] | undefined;
}

export interface DragOptions {
  modifiers?: Modifier[] | undefined;
  /** Is shown what an HTML drag carries before any page is, and throws to call the drag off. */
  vet?(texts: string[]): void;
}

/** A drag under way. */
interface Drag {
  at: Point;
  modifiers: number;
  /** Set once Chromium has handed over an HTML drag to be finished. */
  data?: DragData;
  hasEntered?: boolean;
  vet: DragOptions['vet'];
}

/** A tab's mouse. Events are trusted ones, and points are in the tab's viewport. */
export class Mouse {
  readonly #session: CdpSession;
  readonly #deliver: Deliver;

  constructor(session: CdpSession, deliver: Deliver) {
    this.#session = session;
    this.#deliver = deliver;
  }

  move(to: Point, modifiers: Modifier[] = []): Promise<void> {
    return this.#deliver(() => this.#mouse('mouseMoved', to, { modifiers: bitsOf(modifiers) }));
  }

  /** The events go out together: sent alone, a move would wait for the next frame to be drawn. */
  click(at: Point, { button = 'left', count = 1, modifiers = [] }: ClickOptions = {}): Promise<void> {
    return this.#holding(modifiers, (bits) => {
      const events = [this.#mouse('mouseMoved', at, { modifiers: bits })];
      for (let clickCount = 1; clickCount <= count; clickCount++) {
        const details = { button, clickCount, modifiers: bits };
        events.push(this.#mouse('mousePressed', at, details), this.#mouse('mouseReleased', at, details));
      }
      return Promise.all(events);
    });
  }

  /** @param times Some pages count the wheel's notches, and not its pixels. */
  wheel(at: Point, by: Point, modifiers: Modifier[] = [], times = 1): Promise<void> {
    const details = { deltaX: by.x, deltaY: by.y, modifiers: bitsOf(modifiers) };
    return this.#deliver(() =>
      Promise.all(Array.from({ length: times }, () => this.#mouse('mouseWheel', at, details))),
    );
  }

  /**
   * Works for pages that follow the mouse, and for HTML drag and drop. Tells whether it was the latter.
   *
   * @param to A function is asked once the drag has begun, so it may scroll.
   */
  async drag(from: Point, to: Point | (() => Promise<Point>), options: DragOptions = {}): Promise<boolean> {
    const drag: Drag = { at: from, modifiers: bitsOf(options.modifiers ?? []), vet: options.vet };
    await this.#holding(options.modifiers ?? [], async (modifiers) => {
      const stopListening = this.#session.on('Input.dragIntercepted', ({ data }) => {
        drag.data = { ...data, files: [] };
      });
      try {
        await this.#session.send('Input.setInterceptDrags', { enabled: true });
        await this.#mouse('mouseMoved', from, { modifiers });
        await this.#mouse('mousePressed', from, { ...HELD, clickCount: 1, modifiers });
        await this.#carry(drag, to);
        await this.#release(drag, 'drop');
      } catch (error) {
        await this.#release({ ...drag, at: from }, 'dragCancel');
        throw error;
      } finally {
        stopListening();
      }
    });
    return drag.data !== undefined;
  }

  async #carry(drag: Drag, to: Point | (() => Promise<Point>)): Promise<void> {
    const from = drag.at;
    const heading = typeof to === 'function' ? { x: from.x + Math.max(...FIRST_MOVES_PX) + 1, y: from.y } : to;
    const distance = Math.hypot(heading.x - from.x, heading.y - from.y);
    await sleep(DWELL_MS);
    for (const px of FIRST_MOVES_PX)
      if (px < distance) await this.#moveHeld(drag, between(from, heading, px / distance));
    const [start, end] = [drag.at, typeof to === 'function' ? await to() : to];
    for (let step = 1; step <= DRAG_STEPS; step++) await this.#moveHeld(drag, between(start, end, step / DRAG_STEPS));
    await sleep(DWELL_MS);
    // The end may be in a frame of another process, which has yet to hear of the drag.
    drag.hasEntered = false;
    await this.#moveHeld(drag, end);
  }

  async #moveHeld(drag: Drag, to: Point): Promise<void> {
    const { data, modifiers } = drag;
    drag.at = to;
    if (!data) return this.#mouse('mouseMoved', to, { ...HELD, modifiers });
    if (!drag.hasEntered) await this.#dragEvent('dragEnter', drag, data);
    drag.hasEntered = true;
    await this.#dragEvent('dragOver', drag, data);
  }

  async #release(drag: Drag, how: 'drop' | 'dragCancel'): Promise<void> {
    const { at, data, modifiers, hasEntered } = drag;
    if (!data) return this.#mouse('mouseReleased', at, { button: 'left', clickCount: 1, modifiers });
    if (how === 'drop' && !hasEntered) await this.#moveHeld(drag, at);
    await this.#dragEvent(how, drag, data);
  }

  #dragEvent(type: Protocol.Input.DispatchDragEventRequest['type'], drag: Drag, data: DragData): Promise<void> {
    if (type === 'dragEnter') drag.vet?.(data.items.flatMap((item) => [item.data, item.title ?? '']));
    return this.#session.send('Input.dispatchDragEvent', { type, ...drag.at, data, modifiers: drag.modifiers });
  }

  /** Some pages read a mouse event's flags, and others keep track of the keys themselves. */
  #holding(keys: Modifier[], events: (bits: number) => Promise<unknown>): Promise<void> {
    if (keys.length === 0) return this.#deliver(() => events(0));
    const send = (type: 'keyDown' | 'keyUp', key: Modifier, held: Modifier[]): Promise<void> =>
      this.#session.send('Input.dispatchKeyEvent', { type, ...keyNamed(key), modifiers: bitsOf(held) });
    return this.#deliver(async () => {
      await Promise.all(keys.map((key, place) => send('keyDown', key, keys.slice(0, place + 1))));
      try {
        await events(bitsOf(keys));
      } finally {
        await Promise.all(keys.map((key, place) => send('keyUp', key, keys.slice(place + 1))));
      }
    });
  }

  #mouse(
    type: Protocol.Input.DispatchMouseEventRequest['type'],
    { x, y }: Point,
    details?: Partial<Protocol.Input.DispatchMouseEventRequest>,
  ): Promise<void> {
    return this.#session.send('Input.dispatchMouseEvent', { type, x, y, ...details });
  }
}

/** The point that lies a share of the way from one to another. */
export function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}
