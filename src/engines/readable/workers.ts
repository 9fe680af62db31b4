import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { ExportedRedactor, Redactor } from '../../core/redact/redactor.ts';
import { Semaphore } from '../semaphore.ts';
import type { ExportedCredentials } from './credentials/credentials.ts';
import type { ReadInput, Reading } from './document.ts';
import type { ScreenInput } from './file-secrets.ts';
import { tooComplex, WORKER_LIMITS } from './limits.ts';
import { type MaskedLink, RunRedactor, type RunSetting } from './run-redactor.ts';
import type { Answer, Query } from './sql/query.ts';

type Sent<Input> = Omit<Input, 'redactor' | 'signal'>;
type Task = { read: Sent<ReadInput> } | { screen: Sent<ScreenInput> };

export type Job = ReadJob | { query: Query };

export interface ReadJob {
  task: Task;
  redactor: ExportedRedactor;
  /** The rest of a run's redactor. */
  run: { followed: ExportedRedactor; credentials: ExportedCredentials; setting: RunSetting } | undefined;
}
export type Done = { result: unknown; hasMasked?: boolean; links?: MaskedLink[]; credentials?: string[] };
export type ReadOutcome = Done | { code: ErrorCode; detail: string };

/** A worker stays for the next document, but not for so long that an idle gateway pays for its memory. */
const IDLE_MS = 5000;

/** Threads that read documents, each one at a time. A thread that is late, too large or not wanted is ended. */
export class Workers {
  readonly #limits: typeof WORKER_LIMITS;
  readonly #threads: Semaphore;
  #idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

  constructor(limits = WORKER_LIMITS) {
    this.#limits = limits;
    this.#threads = new Semaphore(limits.threads);
  }

  read({ signal, redactor, ...read }: ReadInput): Promise<Reading> {
    return this.#perform({ read }, redactor, signal);
  }

  screen({ signal, redactor, ...screen }: ScreenInput): Promise<Uint8Array | undefined> {
    return this.#perform({ screen }, redactor, signal);
  }

  async query(query: Query, signal: AbortSignal): Promise<Answer> {
    return (await this.#inTurn(() => ({ query }), signal)).result as Answer;
  }

  async #perform<Result>(task: Task, redactor: Redactor, signal: AbortSignal | undefined): Promise<Result> {
    const ofRun = redactor instanceof RunRedactor ? redactor : undefined;
    const jobOf = (): ReadJob => ({
      task,
      redactor: redactor.export(),
      run: ofRun && {
        followed: ofRun.followed.export(),
        credentials: ofRun.credentials.export(),
        setting: ofRun.setting,
      },
    });
    const outcome = await this.#inTurn(jobOf, signal);
    if (outcome.hasMasked) ofRun?.watcher.noteMask();
    ofRun?.credentials.add(outcome.credentials ?? []);
    for (const link of outcome.links ?? []) ofRun?.watcher.keep(link);
    return outcome.result as Result;
  }

  /** @param jobOf Is asked when a thread is free, since a redactor may learn secrets until then. */
  async #inTurn(jobOf: () => Job, signal: AbortSignal | undefined): Promise<Done> {
    const { held, size, waiting } = this.#threads;
    if (held === size && waiting >= this.#limits.waiting) {
      throw new KeyporterError('too_many_requests', 'Too many large documents are being read. Try again in a minute.');
    }
    await this.#threads.acquire(signal);
    try {
      const outcome = await this.#run(jobOf(), signal);
      if ('code' in outcome) throw new KeyporterError(outcome.code, outcome.detail);
      return outcome;
    } finally {
      this.#threads.release();
    }
  }

  async #run(job: Job, signal: AbortSignal | undefined): Promise<ReadOutcome> {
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
