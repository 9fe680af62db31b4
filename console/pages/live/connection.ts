import { KeyporterError } from '../../../src/client/client.ts';
import { readEvents } from '../../../src/client/events.ts';
import type { LiveFrame, LiveInput, LiveState } from '../../../src/contract/api/requests.ts';
import { call } from '../../api/call.ts';

const RETRY_MS = 1000;
const MOST_IN_A_POST = 500;

export interface Listener {
  onState(state: LiveState): void;
  onFrame(frame: LiveFrame): Promise<void>;
}

/** Follows a live view until it has closed. A phone drops the stream whenever another app is opened, so it comes back. */
export async function follow(id: string, listener: Listener, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const { event, data } of readEvents(
        await call('GET /api/v1/live-views/{id}/stream', { id, signal }),
      )) {
        if (event === 'closed') return;
        if (event === 'state') listener.onState(JSON.parse(data));
        else await listener.onFrame(JSON.parse(data));
      }
    } catch (error) {
      if (error instanceof KeyporterError && error.code === 'not_found') return;
      if (error instanceof KeyporterError && error.code !== 'gateway_unreachable') throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Sends input in order, one POST at a time. What comes meanwhile goes with the next. */
export class InputQueue {
  readonly #id: string;
  readonly #onError: (error: Error) => void;
  readonly #waiting: LiveInput[] = [];
  #sent: Promise<void> = Promise.resolve();

  constructor(id: string, onError: (error: Error) => void) {
    this.#id = id;
    this.#onError = onError;
  }

  readonly send = (event: LiveInput): void => {
    const last = this.#waiting.at(-1);
    if (last && isHover(last) && isHover(event)) this.#waiting.pop();
    if (last?.type === 'wheel' && event.type === 'wheel') {
      last.deltaX += event.deltaX;
      last.deltaY += event.deltaY;
    } else this.#waiting.push(event);
    this.#sent = this.#sent.then(() => this.#post());
  };

  /** Resolves once everything so far has reached the page. */
  flush(): Promise<void> {
    return this.#sent;
  }

  async #post(): Promise<void> {
    const events = this.#waiting.splice(0, MOST_IN_A_POST);
    if (events.length === 0) return;
    await call('POST /api/v1/live-views/{id}/input', { id: this.#id, body: { events } }).catch(this.#onError);
  }
}

/** A drag keeps all its points, which a slider or a drawing needs. */
function isHover(event: LiveInput): boolean {
  return event.type === 'mouse' && event.phase === 'move' && !event.held;
}
