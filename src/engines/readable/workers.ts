import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { ExportedRedactor } from '../../core/redact/redactor.ts';
import type { ReadInput, Reading } from './document.ts';
import { tooComplex, WORKER_LIMITS } from './limits.ts';

export type Job = Omit<ReadInput, 'redactor' | 'signal'> & { redactor: ExportedRedactor };
export type Outcome = { reading: Reading } | { code: ErrorCode; detail: string };

/** A worker stays for the next document, but not for so long that an idle gateway pays for its memory. */
const IDLE_MS = 5000;

/** Threads that read documents, each one at a time. A thread that is late, too large or not wanted is ended. */
export class Workers {
  readonly #limits: typeof WORKER_LIMITS;
  readonly #waiting = new Set<() => void>();
  #idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;
  #busy = 0;

  constructor(limits = WORKER_LIMITS) {
    this.#limits = limits;
  }

  async read({ signal, redactor, ...input }: ReadInput): Promise<Reading> {
    await this.#takeTurn(signal);
    try {
      const outcome = await this.#run({ ...input, redactor: redactor.export() }, signal);
      if ('reading' in outcome) return outcome.reading;
      throw new KeyporterError(outcome.code, outcome.detail);
    } finally {
      this.#passTurn();
    }
  }

  async #takeTurn(signal: AbortSignal | undefined): Promise<void> {
    if (this.#busy < this.#limits.threads) {
      this.#busy++;
      return;
    }
    if (this.#waiting.size >= this.#limits.waiting) {
      throw new KeyporterError('too_many_requests', 'Too many large documents are being read. Try again in a minute.');
    }
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(start);
        reject(signal?.reason);
      };
      const start = (): void => {
        signal?.removeEventListener('abort', leave);
        resolve();
      };
      this.#waiting.add(start);
      signal?.addEventListener('abort', leave, { once: true });
    });
  }

  #passTurn(): void {
    const [start] = this.#waiting;
    if (!start) this.#busy--;
    else if (this.#waiting.delete(start)) start();
  }

  async #run(job: Job, signal: AbortSignal | undefined): Promise<Outcome> {
    const { deadlineMs, memoryMb } = this.#limits;
    const worker = this.#wake() ?? startWorker(memoryMb);
    const deadline = setTimeout(
      () => worker.emit('error', tooComplex(`Reading this took over ${deadlineMs / 1000} s.`)),
      deadlineMs,
    );
    try {
      worker.postMessage(job);
      const [outcome] = await once(worker, 'message', { signal });
      this.#rest(worker);
      return outcome;
    } catch (error) {
      void worker.terminate();
      signal?.throwIfAborted();
      const isOutOfMemory = (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY';
      throw isOutOfMemory ? tooComplex(`Reading this took over ${memoryMb} MB of memory.`) : error;
    } finally {
      clearTimeout(deadline);
    }
  }

  #wake(): Worker | undefined {
    const idle = this.#idle;
    this.#idle = undefined;
    clearTimeout(idle?.timer);
    idle?.worker.ref();
    return idle?.worker.threadId === -1 ? undefined : idle?.worker;
  }

  #rest(worker: Worker): void {
    const retire = (): void => void this.#wake()?.terminate();
    retire();
    worker.unref();
    this.#idle = { worker, timer: setTimeout(retire, IDLE_MS).unref() };
  }
}

function startWorker(memoryMb: number): Worker {
  const entry = createRequire(import.meta.url).resolve('#readable-worker');
  // It parses untrusted files, so it gets none of the gateway's settings.
  const worker = new Worker(entry, { env: {}, execArgv: [], resourceLimits: { maxOldGenerationSizeMb: memoryMb } });
  // A failure between documents has no caller to go to, and unheard it would end the gateway.
  return worker.on('error', () => {});
}
