import type { Access } from '../access/access.ts';
import type { Named } from '../contract/api/route.ts';
import type { Caller } from '../policy/lease.ts';
import { RunBrowsers } from './run-browsers.ts';

export type AgentCaller = Caller & { agent: Named; runId: string };

/** One task or conversation, while it lasts. Its principal never changes. */
export class Run {
  readonly caller: AgentCaller;
  /** The token whose calls join it. It ends when that does. */
  readonly tokenId: string | null;
  readonly label: string | null;
  readonly browsers: RunBrowsers;
  #calls = 0;
  #activeAt = Date.now();

  constructor(access: Access, caller: AgentCaller, { tokenId, label }: Pick<Run, 'tokenId' | 'label'>) {
    this.caller = caller;
    this.tokenId = tokenId;
    this.label = label;
    this.browsers = new RunBrowsers(access);
  }

  get id(): string {
    return this.caller.runId;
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
}
