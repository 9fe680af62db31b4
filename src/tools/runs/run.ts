import type { Named } from '../../contract/api/route.ts';
import type { Access } from '../../core/core.ts';
import type { Caller, PlayedPersona } from '../../core/policy/lease.ts';
import { Redactor } from '../../core/redact/redactor.ts';
import { RunBrowsers } from './run-browsers.ts';

export type AgentCaller = Caller & { agent: Named; runId: string };

/** Something about a persona that the model may know, and that a transcript may not keep. */
export interface PersonalDetail {
  kind: 'email' | 'phone' | 'other';
  value: string;
}

/** One task or conversation, while it lasts. Its principal never changes. */
export class Run {
  readonly caller: AgentCaller;
  /** The token whose calls join it. It ends when that does. */
  readonly tokenId: string | null;
  readonly label: string | null;
  readonly browsers: RunBrowsers;
  /** The run's own secrets, such as a persona's password. A site's are known to its lease. */
  readonly redactor = new Redactor();
  readonly details: PersonalDetail[] = [];
  readonly #access: Access;
  readonly #endings: (() => unknown)[] = [];
  #calls = 0;
  #activeAt = Date.now();

  constructor(access: Access, caller: AgentCaller, { tokenId, label }: Pick<Run, 'tokenId' | 'label'>) {
    this.caller = caller;
    this.tokenId = tokenId;
    this.label = label;
    this.browsers = new RunBrowsers(access);
    this.#access = access;
  }

  get id(): string {
    return this.caller.runId;
  }

  get persona(): PlayedPersona | undefined {
    return this.caller.persona;
  }

  get idleMs(): number {
    return this.#calls > 0 ? 0 : Date.now() - this.#activeAt;
  }

  /** The run is not idle while this lasts. */
  async busyWith<T>(work: () => Promise<T>): Promise<T> {
    this.#calls++;
    try {
      return await work();
    } finally {
      this.#calls--;
      this.#activeAt = Date.now();
    }
  }

  /** The callback is awaited when the run ends: before its browsers close, and before its row says so. */
  onEnd(callback: () => unknown): void {
    this.#endings.push(callback);
  }

  /** For `Runs.end`. One callback that fails does not hold up the others. */
  async release(): Promise<void> {
    for (let callback = this.#endings.shift(); callback; callback = this.#endings.shift()) {
      try {
        await callback();
      } catch (error) {
        this.#access.log.error({ err: error, runId: this.id }, 'ending a run failed');
      }
    }
    this.browsers.closeAll();
  }
}
