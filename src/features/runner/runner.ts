import { setMaxListeners } from 'node:events';
import type { Named } from '../../contract/api/route.ts';
import type { RunInput, RunSummary } from '../../contract/api/runs.ts';
import { isOver } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId } from '../../contract/ids.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import type { Member } from '../../core/identity/members.ts';
import { callerOf } from '../../core/identity/members.ts';
import type { Database } from '../../core/store/database.ts';
import type { Timer } from '../../core/timers.ts';
import { repeat } from '../../core/timers.ts';
import { insertRun, runSignal } from '../../tools/runs/records.ts';
import { findDefinition } from './definitions.ts';
import { findModel } from './endpoints.ts';
import type { Plan, RunnerParts } from './parts.ts';
import { findRun, runInterrupted } from './run-list.ts';
import { cancelRun, countQueuedRuns, takeWaitingRuns } from './run-queue.ts';
import { sealTask } from './tasks.ts';
import { workOn } from './work.ts';

const JOB = 'run';
const RUNS_AT_ONCE = 32;
const QUEUED_PER_MEMBER = 1000;
/** A job is lost when its node stops between taking it and claiming the row. */
const RESEND_MS = 5 * 60_000;

/** Starts and stops the runs of built-in agents. A run is a row, which whichever node is free claims. */
export class Runner {
  readonly parts: RunnerParts;
  readonly #closing = new AbortController();
  readonly #working = new Set<Promise<void>>();
  readonly #resending: Timer;

  private constructor(parts: RunnerParts) {
    this.parts = parts;
    this.#resending = repeat(parts.log, 'queueing runs', RESEND_MS, () => this.#sendWaiting(RESEND_MS));
    setMaxListeners(0, this.#closing.signal);
  }

  /** Also takes up the runs that were still queued when the gateway last stopped. */
  static async start(parts: RunnerParts): Promise<Runner> {
    const runner = new Runner(parts);
    await parts.queue.work(JOB, RUNS_AT_ONCE, (id) => runner.#work(id));
    await runner.#sendWaiting(0);
    return runner;
  }

  /** Throws what `submit` would refuse with, and changes nothing. */
  async check(member: Member, input: RunInput): Promise<void> {
    await planRuns(this.parts, member, input);
  }

  /** Queues a run for the member, or one for each persona: all of them, or none. */
  async submit(member: Member, input: RunInput, origin: { scheduleId?: string } = {}): Promise<RunSummary[]> {
    const { parts } = this;
    const { workspaceId, id: memberId } = member;
    if ((await countQueuedRuns(parts.db, memberId)) >= QUEUED_PER_MEMBER) {
      throw new KeyporterError(
        'too_many_requests',
        `${QUEUED_PER_MEMBER} of your runs are queued. Wait, or cancel some.`,
      );
    }
    const { agent, tasks } = await (await planRuns(parts, member, input))();
    const rows = await Promise.all(
      tasks.map((task) => sealTask(parts.sealer, { id: newId('run'), workspaceId }, task)),
    );
    await parts.db.transaction().execute(async (tx) => {
      const run = { workspaceId, memberId, agentId: agent.id, label: input.label, ...origin };
      for (const row of rows) {
        await insertRun(tx, { ...run, id: row.id, status: 'queued' });
        await tx.insertInto('tasks').values(row).execute();
        await audit(tx, { ...callerOf(member, agent), runId: row.id }, { action: 'run.start' });
      }
    });
    const runs = await Promise.all(rows.map(({ id }) => findRun(parts, member, id)));
    for (const { id } of rows) await parts.queue.send(JOB, id);
    return runs;
  }

  /** The run once it is over, on whichever node, or as it stands when the wait ends. */
  async awaitEnd(id: string, wait: { timeoutMs: number; signal?: AbortSignal }): Promise<RunSummary> {
    const { parts } = this;
    const look = async (): Promise<RunSummary | undefined> => {
      const run = await findRun(parts, null, id);
      return isOver(run.status) ? run : undefined;
    };
    return (await parts.signals.until(runSignal(id), look, wait)) ?? findRun(parts, null, id);
  }

  /** Stops a run on whichever node it is, and waits a moment for that. One that is over stays as it is. */
  async cancel(member: Member, run: RunSummary): Promise<RunSummary> {
    if (isOver(run.status)) return run;
    const { db, signals } = this.parts;
    await cancelRun(db, run.id);
    await audit(db, { ...callerOf(member, run.agent), runId: run.id }, { action: 'run.cancel' });
    signals.notify(runSignal(run.id));
    return this.awaitEnd(run.id, { timeoutMs: 5000 });
  }

  /** Runs under way fail as interrupted. Queued ones stay queued. */
  async close(): Promise<void> {
    await this.#resending.close();
    this.#closing.abort(runInterrupted());
    await Promise.allSettled(this.#working);
  }

  async #work(id: string): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const working = workOn(this.parts, id, this.#closing.signal).finally(() => this.#working.delete(working));
    this.#working.add(working);
    await working;
  }

  async #sendWaiting(waitingForMs: number): Promise<void> {
    const { db, queue } = this.parts;
    for (const id of await takeWaitingRuns(db, waitingForMs)) await queue.send(JOB, id);
  }
}

/** Checks a request for runs, and changes nothing. */
export async function planRuns({ db, visits }: RunnerParts, member: Member, input: RunInput): Promise<Plan> {
  const { task: text = null, model, personas = [], logins = [] } = input;
  const isVisit = input.target !== undefined;
  const isWhole = isVisit ? personas.length > 0 : input.agent && text && personas.length + logins.length === 0;
  if (!isWhole || (input.agent && model)) {
    throw new KeyporterError(
      'invalid_request',
      'Give `agent` and `task`, or `target` and `personas`. `logins` needs a target, and an agent brings its own model.',
    );
  }
  const agent = input.agent === undefined ? undefined : await findBuiltInAgent(db, member, input.agent);
  return agent && !isVisit ? async () => ({ agent, tasks: [{ text }] }) : visits.plan(member, input, agent);
}

async function findBuiltInAgent(db: Database, member: Member, name: string): Promise<Named> {
  const agent = await findAgent(db, member, name);
  await findModel(db, member.workspaceId, (await findDefinition(db, agent)).model);
  return agent;
}
