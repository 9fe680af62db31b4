import type { Dialect } from './dialects.ts';
import type { Model } from './model.ts';

/** These answer with headers before the model has started, so a long silence there is not thought. */
const PROMPT: Dialect[] = ['anthropic', 'openai-responses', 'azure', 'openrouter', 'cerebras'];
const SILENT_SECONDS = { beforeHeaders: 90, usual: 300, ollama: 600 };
/** Enough for any error, also one that repeats the request's tools. */
const KEPT_BYTES = 256 * 1024;

/** One request to a provider: gives it up when it falls silent, and keeps the end of the reply to explain a failure. */
export class Exchange {
  readonly #model: Model;
  readonly #stop = new AbortController();
  readonly #chunks: Uint8Array[] = [];
  #size = 0;
  #timer: NodeJS.Timeout | undefined;
  reply: Pick<Response, 'status' | 'headers'> | undefined;
  /** Set once it has been given up. */
  silentSeconds: number | undefined;
  /** Why no reply came, or no more of it. */
  networkError: unknown;

  constructor(model: Model) {
    this.#model = model;
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get body(): string {
    return Buffer.concat(this.#chunks).toString();
  }

  /** How long it may be silent from now on. */
  get allowedSeconds(): number {
    const { provider, dialects } = this.#model;
    if (provider.timeout) return provider.timeout;
    if (dialects[0] === 'ollama') return SILENT_SECONDS.ollama;
    return !this.reply && PROMPT.includes(dialects[0]) ? SILENT_SECONDS.beforeHeaders : SILENT_SECONDS.usual;
  }

  readonly fetch: typeof globalThis.fetch = async (address, init) => {
    this.#allowSilence();
    const reply = await this.#model.fetch(address, init).catch((error: unknown) => {
      this.networkError = error;
      throw error;
    });
    this.reply = reply;
    this.#allowSilence();
    const reader = reply.body?.getReader();
    return reader ? new Response(this.#watched(reader), reply) : reply;
  };

  /** Also hangs up, so that a provider stops working on a reply that nobody reads. */
  close(): void {
    clearTimeout(this.#timer);
    this.#stop.abort();
  }

  /** A keep-alive counts too: it is all that some models send while they think. */
  #watched(reader: ReadableStreamDefaultReader<Uint8Array>): ReadableStream<Uint8Array> {
    return new ReadableStream({
      pull: async (controller) => {
        const { done, value } = await reader.read().catch((error: unknown) => {
          this.networkError = error;
          throw error;
        });
        if (done) return controller.close();
        this.#timer?.refresh();
        this.#chunks.push(value);
        this.#size += value.length;
        while (this.#size - (this.#chunks[0]?.length ?? 0) > KEPT_BYTES)
          this.#size -= this.#chunks.shift()?.length ?? 0;
        controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
  }

  #allowSilence(): void {
    const seconds = this.allowedSeconds;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.silentSeconds = seconds;
      this.#stop.abort();
    }, seconds * 1000).unref();
  }
}
