import type { z } from 'zod';
import { chunksOf, readEvents } from '../../../client/events.ts';
import { MessageKeys, randomKey } from '../../../client/message-keys.ts';
import type { channelRoutes, WidgetEvent } from '../../../contract/api/channels.ts';
import type { Problem } from '../../../contract/errors.ts';
import { Refusal } from './problems.ts';

export type Appearance = z.output<(typeof channelRoutes)['GET /channels/{id}/widget']['reply']>;

const RETRIES_MS = [500, 2000, 5000, 15_000];
const SEND_MS = 20_000;

/** A visitor's connection to the gateway. The page's storage keeps the conversation's token over a reload. */
export class Line {
  readonly #url: string;
  readonly #keys = new MessageKeys();
  #token: string | undefined;
  #after = 0;

  constructor(url: string) {
    this.#url = url;
    this.#token = withStorage((storage) => storage.getItem(url)) ?? undefined;
  }

  async look(): Promise<Appearance> {
    return (await this.#call('')).json();
  }

  /** The page makes the token, so that a first message whose answer is lost is found again, also after a reload. */
  async send(text: string): Promise<void> {
    this.#token ??= randomKey();
    const token = this.#token;
    withStorage((storage) => storage.setItem(this.#url, token));
    const held = this.#after > 0 ? { token } : { start: token };
    await this.#keys.send(text, (key) => this.#call('/messages', { ...held, key, text }, AbortSignal.timeout(SEND_MS)));
  }

  forget(): void {
    this.#token = undefined;
    this.#after = 0;
    withStorage((storage) => storage.removeItem(this.#url));
  }

  /** What has not been seen yet, until no reply is due. A connection that breaks is picked up where it left off. */
  async *follow(signal: AbortSignal): AsyncGenerator<WidgetEvent> {
    for (let failures = 0; this.#token; failures++) {
      try {
        const response = await this.#call('/events', { token: this.#token, after: this.#after }, signal);
        for await (const { event, id, data } of readEvents({ body: chunksOf(response) })) {
          signal.throwIfAborted();
          if (id) this.#after = Number(id);
          failures = 0;
          yield { event, id: this.#after, data: JSON.parse(data) } as WidgetEvent;
          if (event === 'end') return;
        }
      } catch (error) {
        const isRefused = error instanceof Refusal && error.status < 500;
        // Nothing of it is on show, so the next message simply starts it anew.
        if (isRefused && error.code === 'link_expired' && this.#after === 0) return;
        if (signal.aborted || isRefused || failures >= RETRIES_MS.length) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRIES_MS[failures]));
    }
  }

  /** It sends no cookie, and does not tell the gateway which page the visitor is on. */
  async #call(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(this.#url + path, { ...post, signal, credentials: 'omit', referrerPolicy: 'origin' });
    if (response.ok) return response;
    const { code = 'internal', detail = '' }: Partial<Problem> = await response.json().catch(() => ({}));
    throw new Refusal(code, response.status, detail);
  }
}

/** A browser that blocks storage throws on any use of it. The conversation then lasts as long as the page. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
