import type { Named } from '../../contract/api/route.ts';
import type { RunStatus } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/stamps.ts';
import { callerOf } from '../../core/identity/members.ts';
import { type Bearer, tokenStands } from '../../core/identity/tokens.ts';
import { dropHeldState } from '../../core/session/open-session.ts';
import { SILENT_MS } from '../../core/store/claims.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import type { Engines } from '../../engines/engines.ts';
import { endLostRuns, endRun, insertRun, runSignal, unwantedRuns } from './records.ts';
import { type AgentCaller, Run, type RunOptions } from './run.ts';
import type { FileShelf } from './run-files.ts';
import { endSharedRun, ensureSharedRun, findSharedRun, markCalled } from './shared-runs.ts';

export interface RunTimes {
  /** An outside caller's run ends after this long without a call. */
  runIdleMs: number;
  browserIdleMs: number;
}

/** Twice within the two seconds in which a revocation must close a browser, on whichever node it was made. */
const WATCH_MS = 750;
/** For this long after a call, a node goes on telling the others that its run is in use. */
const MARKED_MS = 2 * WATCH_MS;
const SWEEP_MS = 2000;
/** Far longer than it takes a run to begin, or to end. */
const STRAY_MS = 60_000;
const MOST_RUNS = 5000;

/** The runs that are under way on this node. */
export class Runs {
  readonly #engines: Engines;
  readonly #times: RunTimes;
  readonly #shelf: FileShelf;
  readonly #running = new Set<Run>();
  /** Outside callers' runs, by token, agent and label. */
  readonly #joined = new Map<string, Promise<Run>>();
  /** Those that `locate` found, by id. One that is not `here` has no node of its own, or has another. */
  readonly #shared = new Map<string, { run: Run; here: boolean }>();
  readonly #timers: Timer[];
  /** When each run that the store has on this node, and that is not running here, was first seen so. */
  #strays = new Map<string, number>();

  constructor(engines: Engines, times: RunTimes, shelf: FileShelf) {
    this.#engines = engines;
    this.#times = times;
    this.#shelf = shelf;
    this.#timers = [
      repeat(engines.log, 'watching runs', WATCH_MS, () => this.#watch()),
      repeat(engines.log, 'ending lost runs', SWEEP_MS, () => this.#sweep(), 0),
    ];
  }

  /** The token's current run for this agent, or the one that it labelled. A new one starts if there is none. */
  join({ tokenId, member }: Bearer, agent: Named, label: string | null): Promise<Run> {
    const key = joinKey(tokenId, agent.id, label);
    let run = this.#joined.get(key);
    if (!run) {
      run = this.start({ workspaceId: member.workspaceId, agent, memberId: member.id, tokenId, label });
      this.#joined.set(key, run);
      run.catch(() => this.#joined.delete(key));
    }
    return run;
  }

  /**
   * Where several nodes serve, this comes before `join`, which then gives the same run on each. A run that only reads
   * is served by all of them.
   *
   * @param settle For a call that needs the run to have one node: that which becomes it, if the run has none.
   * @returns The run's node.
   */
  async locate(
    { tokenId, member }: Bearer,
    agent: Named,
    label: string | null,
    settle: string | null,
  ): Promise<string | null> {
    const { db, nodeId } = this.#engines;
    const key = joinKey(tokenId, agent.id, label);
    const joined = await this.#joined.get(key);
    if (joined && this.#shared.get(joined.id)?.here) return nodeId;
    if (!joined) this.#ensureRoom();
    const origin = { workspaceId: member.workspaceId, agentId: agent.id, memberId: member.id, tokenId, label };
    const found = await findSharedRun(db, origin);
    const place = found && (found.nodeId || !settle) ? found : await ensureSharedRun(db, origin, settle);
    const known = this.#shared.get(place.id);
    const run = known?.run ?? this.adopt({ ...callerOf(member, agent), agent, runId: place.id }, origin);
    this.#shared.set(place.id, { run, here: known?.here || place.nodeId === nodeId });
    this.#joined.set(key, Promise.resolve(run));
    return place.nodeId;
  }

  async start({ workspaceId, agent, memberId, narrow, ...options }: RunStart): Promise<Run> {
    this.#ensureRoom();
    const { db, claims } = this.#engines;
    const { tokenId, label, conversation } = options;
    const id = newId('run');
    const origin = { workspaceId, agentId: agent.id, memberId, tokenId, label, conversationId: conversation?.id };
    await insertRun(db, { id, ...origin, nodeId: claims.holder, status: 'running' });
    return this.adopt({ workspaceId, memberId, agent: { id: agent.id, name: agent.name }, runId: id, narrow }, options);
  }

  /** Looks after a run whose row already says that it is running. */
  adopt(caller: AgentCaller, options: RunOptions): Run {
    const run = new Run(this.#engines, caller, options, this.#shelf);
    this.#running.add(run);
    return run;
  }

  async end(run: Run, status: RunStatus = 'ended'): Promise<void> {
    if (!this.#running.delete(run)) return;
    const { db, signals } = this.#engines;
    const { agent } = run.caller;
    const isOthersToo = this.#isOthersToo(run);
    this.#shared.delete(run.id);
    const { tokenId, label } = run.options;
    if (tokenId) this.#joined.delete(joinKey(tokenId, agent.id, label));
    await run.release();
    if (!tokenId) await dropHeldState(db, { agentId: agent.id }, run.id);
    await (isOthersToo ? endSharedRun(db, run.id, status, this.#times.runIdleMs) : endRun(db, run.id, status));
    signals.notify(runSignal(run.id));
  }

  async close(): Promise<void> {
    for (const timer of this.#timers) await timer.close();
    for (const run of this.#running) await this.end(run);
  }

  #isOthersToo(run: Run): boolean {
    return this.#shared.get(run.id)?.here === false;
  }

  #idleLimit(run: Run): number {
    return this.#times.runIdleMs + (this.#isOthersToo(run) ? MARKED_MS : 0);
  }

  #ensureRoom(): void {
    if (this.#running.size < MOST_RUNS) return;
    throw new KeyporterError(
      'too_many_requests',
      `${MOST_RUNS} runs are open. Reuse a \`run\` label, or try again later.`,
    );
  }

  /** A stray is a run whose start or end was cut short by a fault, such as an outage of the store. */
  async #sweep(): Promise<void> {
    const { db, claims } = this.#engines;
    const ours = await db
      .selectFrom('runs')
      .select('id')
      .where((eb) => eb.and({ status: 'running', nodeId: claims.holder }))
      .execute();
    const running = new Set([...this.#running].map(({ id }) => id));
    const now = performance.now();
    this.#strays = new Map(ours.flatMap(({ id }) => (running.has(id) ? [] : [[id, this.#strays.get(id) ?? now]])));
    const strays = [...this.#strays].flatMap(([id, since]) => (now - since > STRAY_MS ? [id] : []));
    await endLostRuns(db, this.#times.runIdleMs + SILENT_MS, strays);
  }

  async #watch(): Promise<void> {
    const outsideIds = [...this.#running].filter(({ options }) => options.tokenId).map(({ id }) => id);
    const unwanted = new Set(outsideIds.length > 0 ? await unwantedRuns(this.#engines.db, outsideIds) : []);
    for (const run of this.#running) {
      if (unwanted.has(run.id)) await this.end(run, 'cancelled');
      else if (run.options.tokenId && run.idleMs > this.#idleLimit(run)) await this.end(run);
      else if (run.browsers.size === 0) continue;
      else if (run.idleMs > this.#times.browserIdleMs) run.browsers.closeAll();
      else if (run.options.tokenId && !(await tokenStands(this.#engines.db, run.options.tokenId))) await this.end(run);
      else await run.browsers.closeRevoked();
    }
    const called = [...this.#shared.values()].filter(({ run, here }) => !here && run.idleMs < MARKED_MS);
    await markCalled(
      this.#engines.db,
      called.map(({ run }) => run.id),
    );
  }
}

function joinKey(tokenId: string, agentId: string, label: string | null): string {
  return JSON.stringify([tokenId, agentId, label]);
}

export type RunStart = Omit<AgentCaller, 'runId'> & RunOptions;
