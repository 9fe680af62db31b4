import type { Named } from '../../contract/api/route.ts';
import type { RunStatus } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { callerOf } from '../../core/audit/audit.ts';
import type { Access } from '../../core/core.ts';
import { type Bearer, tokenStands } from '../../core/identity/tokens.ts';
import { stateHolderOf } from '../../core/policy/lease.ts';
import { dropRunState } from '../../core/sites/disconnect.ts';
import { endAbandonedRuns, endRun, insertRun, runSignal, touchRuns, unwantedRuns } from './records.ts';
import { type AgentCaller, Run } from './run.ts';
import { endSharedRun, ensureSharedRun, findSharedRun, markCalled } from './shared-runs.ts';

export interface RunTimes {
  /** An outside caller's run ends after this long without a call. */
  runIdleMs: number;
  browserIdleMs: number;
}

export interface RunStart {
  workspaceId: string;
  agent: Named;
  memberId: string | null;
  tokenId: string | null;
  label: string | null;
  builtIn?: boolean;
  conversation?: AgentCaller['conversation'];
}

/** Twice within the two seconds in which a revocation must close a browser, on whichever node it was made. */
const WATCH_MS = 750;
/** For this long after a call, a node goes on telling the others that its run is in use. */
const MARKED_MS = 2 * WATCH_MS;
const HEARTBEAT_MS = 20_000;
const MOST_RUNS = 5000;

/** The runs that are under way on this node. */
export class Runs {
  readonly #access: Access;
  readonly #times: RunTimes;
  readonly #running = new Set<Run>();
  /** Outside callers' runs, by token, agent and label. */
  readonly #joined = new Map<string, Promise<Run>>();
  /** Those that `locate` found, by id. One that is not `here` has no node of its own, or has another. */
  readonly #shared = new Map<string, { run: Run; here: boolean }>();
  readonly #timers: NodeJS.Timeout[];

  constructor(access: Access, times: RunTimes) {
    this.#access = access;
    this.#times = times;
    this.#timers = [this.#every(WATCH_MS, () => this.#watch()), this.#every(HEARTBEAT_MS, () => this.#heartbeat())];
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
   * @param settle The call needs the run to have one node. This becomes it, if the run has none.
   * @returns The run's node.
   */
  async locate(
    { tokenId, member }: Bearer,
    agent: Named,
    label: string | null,
    settle: boolean,
  ): Promise<string | null> {
    const { db, nodeId } = this.#access;
    const key = joinKey(tokenId, agent.id, label);
    const joined = await this.#joined.get(key);
    if (joined && this.#shared.get(joined.id)?.here) return nodeId;
    if (!joined) this.#ensureRoom();
    const origin = { workspaceId: member.workspaceId, agentId: agent.id, memberId: member.id, tokenId, label };
    const found = await findSharedRun(db, origin);
    const place =
      found && (found.nodeId || !settle) ? found : await ensureSharedRun(db, origin, settle ? nodeId : null);
    const known = this.#shared.get(place.id);
    const run = known?.run ?? this.adopt({ ...callerOf(member, agent), agent, runId: place.id }, origin);
    this.#shared.set(place.id, { run, here: known?.here || place.nodeId === nodeId });
    this.#joined.set(key, Promise.resolve(run));
    return place.nodeId;
  }

  async start({ workspaceId, agent, memberId, tokenId, label, builtIn, conversation }: RunStart): Promise<Run> {
    this.#ensureRoom();
    const id = newId('run');
    await insertRun(this.#access.db, {
      id,
      workspaceId,
      agentId: agent.id,
      memberId,
      tokenId,
      label,
      conversationId: conversation?.id,
      nodeId: this.#access.nodeId,
      status: 'running',
    });
    const caller = {
      workspaceId,
      memberId,
      agent: { id: agent.id, name: agent.name },
      runId: id,
      builtIn,
      conversation,
    };
    return this.adopt(caller, { tokenId, label });
  }

  /** Looks after a run whose row already says that it is running. */
  adopt(caller: AgentCaller, origin: Pick<Run, 'tokenId' | 'label'>): Run {
    const run = new Run(this.#access, caller, origin);
    this.#running.add(run);
    return run;
  }

  async end(run: Run, status: RunStatus = 'ended'): Promise<void> {
    if (!this.#running.delete(run)) return;
    const { db, signals } = this.#access;
    const { agent } = run.caller;
    const isOthersToo = this.#isOthersToo(run);
    this.#shared.delete(run.id);
    if (run.tokenId) this.#joined.delete(joinKey(run.tokenId, agent.id, run.label));
    await run.release();
    if (stateHolderOf(run.caller) === run.id) await dropRunState(db, agent.id, run.id);
    await (isOthersToo ? endSharedRun(db, run.id, status, this.#times.runIdleMs) : endRun(db, run.id, status));
    signals.notify(runSignal(run.id));
  }

  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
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

  async #watch(): Promise<void> {
    const outsideIds = [...this.#running].filter(({ tokenId }) => tokenId).map(({ id }) => id);
    const unwanted = new Set(outsideIds.length > 0 ? await unwantedRuns(this.#access.db, outsideIds) : []);
    for (const run of this.#running) {
      if (unwanted.has(run.id)) await this.end(run, 'cancelled');
      else if (run.tokenId && run.idleMs > this.#idleLimit(run)) await this.end(run);
      else if (run.browsers.size === 0) continue;
      else if (run.idleMs > this.#times.browserIdleMs) run.browsers.closeAll();
      else if (run.tokenId && !(await tokenStands(this.#access.db, run.tokenId))) await this.end(run);
      else await run.browsers.closeRevoked();
    }
    const called = [...this.#shared.values()].filter(({ run, here }) => !here && run.idleMs < MARKED_MS);
    await markCalled(
      this.#access.db,
      called.map(({ run }) => run.id),
    );
  }

  async #heartbeat(): Promise<void> {
    await touchRuns(
      this.#access.db,
      [...this.#running].map(({ id }) => id),
    );
    await endAbandonedRuns(this.#access.db, 3 * HEARTBEAT_MS);
  }

  #every(intervalMs: number, chore: () => Promise<void>): NodeJS.Timeout {
    const logFailure = (error: unknown): void => this.#access.log.error({ err: error }, 'looking after runs failed');
    return setInterval(() => chore().catch(logFailure), intervalMs).unref();
  }
}

function joinKey(tokenId: string, agentId: string, label: string | null): string {
  return JSON.stringify([tokenId, agentId, label]);
}
