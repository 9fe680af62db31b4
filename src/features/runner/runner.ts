import { setMaxListeners } from 'node:events';
import type { RunInput, RunSummary } from '../../contract/api/runs.ts';
import { isOver } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { audit, callerOf } from '../../core/audit/audit.ts';
import type { Member } from '../../core/identity/members.ts';
import { cancelRun, countQueuedRuns, insertRun, runSignal, takeWaitingRuns } from '../../tools/runs/records.ts';
import type { Toolbox } from '../../tools/tool.ts';
import { DialedFetch } from './dialed-fetch.ts';
import type { Workshop } from './equip.ts';
import { planRuns } from './plan.ts';
import { findRun, runInterrupted } from './run-list.ts';
import { sealTask } from './tasks.ts';
import { workOn } from './work.ts';

const JOB = 'run';
const RUNS_AT_ONCE = 32;
const QUEUED_PER_MEMBER = 1000;
/** A job is lost when its node stops between taking it and claiming the row. */
const RESEND_MS = 5 * 60_000;

/** Starts and stops the runs of built-in agents. A run is a row, which whichever node is free claims. */
export class Runner {
  readonly shop: Workshop;
  readonly #outside: DialedFetch;
  readonly #closing = new AbortController();
  readonly #working = new Set<Promise<void>>();
  readonly #resending: NodeJS.Timeout;

  private constructor(toolbox: Toolbox) {
    const { dialer, log } = toolbox.access;
    this.#outside = new DialedFetch(dialer);
    this.shop = { ...toolbox, fetch: this.#outside.fetch };
    const logFailure = (error: unknown): void => log.error({ err: error }, 'queueing runs failed');
    this.#resending = setInterval(() => this.#sendWaiting(RESEND_MS).catch(logFailure), RESEND_MS).unref();
    setMaxListeners(0, this.#closing.signal);
  }

  /** Also takes up the runs that were still queued when the gateway last stopped. */
  static async start(toolbox: Toolbox): Promise<Runner> {
    const runner = new Runner(toolbox);
    await toolbox.access.queue.work(JOB, RUNS_AT_ONCE, (id) => runner.#work(id));
    await runner.#sendWaiting(0);
    return runner;
  }

  /** Throws what `submit` would refuse with, and changes nothing. */
  async check(member: Member, input: RunInput): Promise<void> {
    await planRuns(this.shop.access, member, input);
  }

  /** Queues a run for the member, or one for each persona: all of them, or none. */
  async submit(member: Member, input: RunInput, origin: { scheduleId?: string } = {}): Promise<RunSummary[]> {
    const { access } = this.shop;
    const { workspaceId, id: memberId } = member;
    if ((await countQueuedRuns(access.db, memberId)) >= QUEUED_PER_MEMBER) {
      throw new KeyporterError(
        'too_many_requests',
        `${QUEUED_PER_MEMBER} of your runs are queued. Wait, or cancel some.`,
      );
    }
    const { agent, tasks } = await (await planRuns(access, member, input))();
    const rows = await Promise.all(
      tasks.map((task) => sealTask(access.keyring, { id: newId('run'), workspaceId }, task)),
    );
    await access.db.transaction().execute(async (tx) => {
      const run = { workspaceId, memberId, agentId: agent.id, label: input.label, ...origin };
      for (const row of rows) {
        await insertRun(tx, { ...run, id: row.id, status: 'queued' });
        await tx.insertInto('tasks').values(row).execute();
        await audit(tx, { ...callerOf(member, agent), runId: row.id }, { action: 'run.start' });
      }
    });
    const runs = await Promise.all(rows.map(({ id }) => findRun(access, member, id)));
    for (const { id } of rows) await access.queue.send(JOB, id);
    return runs;
  }

  /** The run once it is over, on whichever node, or as it stands when the wait ends. */
  async awaitEnd(id: string, wait: { timeoutMs: number; signal?: AbortSignal }): Promise<RunSummary> {
    const { access } = this.shop;
    const look = async (): Promise<RunSummary | undefined> => {
      const run = await findRun(access, null, id);
      return isOver(run.status) ? run : undefined;
    };
    return (await access.signals.until(runSignal(id), look, wait)) ?? findRun(access, null, id);
  }

  /** Stops a run on whichever node it is, and waits a moment for that. One that is over stays as it is. */
  async cancel(member: Member, run: RunSummary): Promise<RunSummary> {
    if (isOver(run.status)) return run;
    const { db, signals } = this.shop.access;
    await cancelRun(db, run.id);
    await audit(db, { ...callerOf(member, run.agent), runId: run.id }, { action: 'run.cancel' });
    signals.notify(runSignal(run.id));
    return this.awaitEnd(run.id, { timeoutMs: 5000 });
  }

  /** Runs under way fail as interrupted. Queued ones stay queued. */
  async close(): Promise<void> {
    clearInterval(this.#resending);
    this.#closing.abort(runInterrupted());
    await Promise.allSettled(this.#working);
    await this.#outside.close();
  }

  async #work(id: string): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const working = workOn(this.shop, id, this.#closing.signal).finally(() => this.#working.delete(working));
    this.#working.add(working);
    await working;
  }

  async #sendWaiting(waitingForMs: number): Promise<void> {
    const { db, queue } = this.shop.access;
    for (const id of await takeWaitingRuns(db, waitingForMs)) await queue.send(JOB, id);
  }
}
