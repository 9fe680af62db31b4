import { KeyporterError } from '../../contract/errors.ts';
import type { TriedWrite, WriteScript } from '../../contract/traffic.ts';
import type { Span } from '../../core/redact/span.ts';
import { Recent } from '../chromium/recent.ts';

/** What a run masks besides its sites' secrets, in whatever is stored. */
export interface KeptOut {
  kept(text: string): string;
  spans(text: string): Span[];
  /** Addresses that are keys in themselves. */
  readonly secretUrls: ReadonlySet<string>;
}

/** A call has ended because its write, or a site's demand for the password, waits for a person. */
export class ApprovalNeeded extends KeyporterError {
  readonly request: { id: string; link: string; host: string; kind?: 'confirm'; forUser?: boolean };

  constructor(detail: string, request: ApprovalNeeded['request']) {
    super('approval_needed', detail);
    this.request = request;
  }
}

/** Gives a write that went out in words, masked, with the answer that the site has given by then. */
export type SentWrite = () => string;

/** The writes of one run, on all of its sites. What came of a held one outlasts its browser, until the agent is told. */
export class RunWrites {
  keptOut: KeptOut | undefined;
  /** Keeps the run from being idle for as long as the work lasts. */
  busyWith: (work: () => Promise<void>) => Promise<void> = (work) => work();
  /** Each is told of every write that a step sets off. */
  readonly witnesses = new Set<(write: SentWrite) => void>();
  script: WriteScript | undefined;
  /** Is told of every write, sent or not. */
  onTry: ((write: TriedWrite) => void) | undefined;
  readonly #sending = new Set<Promise<unknown>>();
  readonly #outcomes = new Recent<string>();
  readonly #sent = new Set<string>();

  /** Resolves when no allowed write is on its way, so that a call finds what they did. */
  async untilSent(): Promise<void> {
    await Promise.allSettled(this.#sending);
  }

  whileSending<T>(sending: Promise<T>): Promise<T> {
    this.#sending.add(sending);
    return sending.finally(() => this.#sending.delete(sending));
  }

  /** @param sentId The id of the request, if its write went out. */
  tell(outcome: string, sentId?: string): void {
    this.#outcomes.add(outcome);
    if (sentId) this.#sent.add(sentId);
  }

  /** Whether this request's write has gone out, and the agent has yet to hear of it. */
  wasSentUntold(id: string): boolean {
    return this.#sent.has(id);
  }

  takeOutcomes(): string[] {
    this.#sent.clear();
    return this.#outcomes.take();
  }
}
