import type { Logger } from 'pino';
import type { Named } from '../../contract/api/route.ts';
import type { KeyporterError } from '../../contract/errors.ts';
import type { Caller } from '../../core/policy/lease.ts';
import type { Engines } from '../../engines/engines.ts';
import type { OwnAccount } from '../../engines/read/own-password.ts';
import { Replies } from './replies.ts';
import { RunBrowsers } from './run-browsers.ts';
import { type FileShelf, FilesOfRun } from './run-files.ts';
import { RunMask } from './run-mask.ts';

export type AgentCaller = Caller & { agent: Named; runId: string };

/** The conversation that a run answers in. Its person may let the run have sites that its scope lacks. */
export interface RunConversation {
  id: string;
  /** Why the run cannot come by such a site now. `named` says that the person wrote its address. */
  judgeAdding(named: boolean): Promise<KeyporterError | undefined>;
  /** When the person sent their latest message. */
  wroteAt(): Promise<string | undefined>;
  /** Set where no form can be shown to the person. */
  noForms?: KeyporterError | undefined;
}

export interface RunOptions {
  /** The token whose calls join it. It ends when that does. */
  tokenId: string | null;
  label: string | null;
  /** Keyporter itself drives its model. */
  builtIn?: boolean | undefined;
  /** It has no model, and a person reads its results as they are. */
  forPerson?: boolean | undefined;
  /** The schedule of such a run, whose reads are compared only with its own. */
  scheduleId?: string | undefined;
  conversation?: RunConversation | undefined;
}

/** One task or conversation, while it lasts. Its principal never changes. */
export class Run {
  readonly caller: AgentCaller;
  readonly options: RunOptions;
  readonly browsers: RunBrowsers;
  readonly mask: RunMask;
  readonly files: FilesOfRun;
  readonly replies: Replies;
  readonly #log: Logger;
  readonly #endings: (() => unknown)[] = [];
  #calls = 0;
  #activeAt = performance.now();

  constructor(engines: Engines, caller: AgentCaller, options: RunOptions, shelf: FileShelf) {
    this.caller = caller;
    this.options = options;
    this.browsers = new RunBrowsers(engines);
    this.mask = new RunMask(this.browsers.memory.typed);
    this.files = new FilesOfRun(engines, shelf, { ...caller, label: options.label }, this.mask);
    this.browsers.memory.filesOn = (siteId) => this.files.on(siteId);
    this.replies = new Replies(this.browsers.memory.writes);
    this.#log = engines.log;
  }

  get id(): string {
    return this.caller.runId;
  }

  /** Whose reads these are, across runs. A visitor or a persona has only those of its own conversation or run. */
  get reader(): string {
    const { agent, memberId } = this.caller;
    const { conversation, scheduleId = '' } = this.options;
    return `${agent.id} ${(!this.account && memberId) || conversation?.id || this.id} ${scheduleId}`;
  }

  get account(): OwnAccount | undefined {
    return this.browsers.memory.account;
  }

  giveAccount(account: OwnAccount): void {
    this.browsers.memory.account = account;
    this.mask.redactor.add(account.password, 'password');
  }

  get idleMs(): number {
    return this.#calls > 0 ? 0 : performance.now() - this.#activeAt;
  }

  /** The run is not idle while this lasts. */
  async busyWith<T>(work: () => Promise<T>): Promise<T> {
    this.#calls++;
    try {
      return await work();
    } finally {
      this.#calls--;
      this.#activeAt = performance.now();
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
        this.#log.error({ err: error, runId: this.id }, 'ending a run failed');
      }
    }
    this.browsers.closeAll();
  }
}
