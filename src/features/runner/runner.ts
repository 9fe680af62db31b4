import { setMaxListeners } from 'node:events';
import { type Selectable, sql } from 'kysely';
import pLimit from 'p-limit';
import { isOver, type NewRun, type RunInput, type RunSummary } from '../../contract/api/runs.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { findAgent } from '../../core/identity/agents.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Claims } from '../../core/store/claims.ts';
import { countRows, type Database, insertRow, updateRows } from '../../core/store/database.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import { browserClaim } from '../../engines/session/homes.ts';
import { endRun, insertRun, runSignal } from '../../tools/runs/records.ts';
import type { RunRow } from '../../tools/runs/tables.ts';
import { filesToGive } from '../files/of-members.ts';
import { findDefinition } from './definitions.ts';
import { findModel } from './endpoints.ts';
import type { Plan, RunnerParts } from './parts.ts';
import { findRun, runInterrupted } from './run-list.ts';
import { sealTask } from './tasks.ts';
import { planCall } from './without-model.ts';
import { workOn } from './work.ts';

const RUNS_AT_ONCE = 32;
const QUEUED_PER_MEMBER = 1000;
/** How soon a node with room takes a run that another has queued. */
const POLL_MS = 500;
/** A run is left this long to a node that has the browser of one of its sites. */
const FIRST_CHOICE_MS = 3 * POLL_MS;

/** Starts and stops the runs of built-in agents. A run is a row, which whichever node is free claims. */
export class Runner {
  readonly parts: RunnerParts;
  readonly #closing = new AbortController();
  readonly #working = new Set<Promise<void>>();
  readonly #inTurn = pLimit(1);
  readonly #polling: Timer;

  /** It starts with the runs that were still queued when the gateway last stopped. */
  constructor(parts: RunnerParts) {
    this.parts = parts;
    this.#polling = repeat(parts.log, 'taking queued runs', POLL_MS, () => this.#takeQueued(), 0);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Queues a run for the member, or one for each persona: all of them, or none. */
  async submit(member: Member, input: NewRun, origin: { scheduleId?: string } = {}): Promise<RunSummary[]> {
    const { parts } = this;
    const { workspaceId, id: memberId } = member;
    const queued = parts.db.selectFrom('runs').where((eb) => eb.and({ status: 'queued', memberId }));
    if ((await countRows(queued)) >= QUEUED_PER_MEMBER) {
      throw new KeyporterError(
        'too_many_requests',
        `${QUEUED_PER_MEMBER} of your runs are queued. Wait, or cancel some.`,
      );
    }
    const giveFiles = await filesToGive(parts.files, member, input.files ?? []);
    const { agent, tasks } = await (await planRuns(parts, member, input))();
    const passwords = input.task ? await parts.passwordsOf(memberId) : undefined;
    const rows = await Promise.all(
      tasks.map((task) => {
        const text = task.text && (passwords?.text(task.text) ?? task.text);
        return sealTask(parts.sealer, { id: newId('run'), workspaceId }, { ...task, text, timeZone: input.timeZone });
      }),
    );
    await parts.db.transaction().execute(async (tx) => {
      const run = { workspaceId, memberId, agentId: agent.id, label: input.label, ...origin };
      for (const row of rows) {
        await insertRun(tx, { ...run, id: row.id, status: 'queued' });
        await insertRow(tx, 'tasks', row);
        await giveFiles(tx, { workspaceId, memberId, agentId: agent.id, runId: row.id });
        await audit(tx, { ...callerOf(member, agent), runId: row.id }, { action: 'run.start' });
      }
    });
    const runs = await Promise.all(rows.map(({ id }) => findRun(parts, member, id)));
    this.#takeSoon();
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
    // A queued run ends here, and a running one is marked for its node to stop.
    await endRun(db, run.id, 'cancelled', 'queued');
    await updateRows(db, 'runs', { id: run.id, status: 'running' }, { cancelledAt: timestamp() });
    await audit(db, { ...callerOf(member, run.agent), runId: run.id }, { action: 'run.cancel' });
    signals.notify(runSignal(run.id));
    return this.awaitEnd(run.id, { timeoutMs: 5000 });
  }

  /** Runs under way fail as interrupted. Queued ones stay queued. */
  async close(): Promise<void> {
    this.#closing.abort(runInterrupted());
    await this.#polling.close();
    await this.#inTurn(() => Promise.all(this.#working));
  }

  /** A failure here is made up for by the next poll. */
  #takeSoon(): void {
    this.#takeQueued().catch(() => undefined);
  }

  #takeQueued(): Promise<void> {
    const { db, claims, stopping, log } = this.parts;
    return this.#inTurn(async () => {
      while (this.#working.size < RUNS_AT_ONCE && !stopping.aborted && !this.#closing.signal.aborted) {
        const row = await takeQueuedRun(db, claims);
        if (!row) return;
        const working = workOn(this.parts, row, this.#closing.signal)
          .catch((err: unknown) => log.error({ err, runId: row.id }, 'a run failed'))
          .finally(() => this.#working.delete(working) && this.#takeSoon());
        this.#working.add(working);
      }
    });
  }
}

/** Checks a request for runs, and changes nothing. */
export async function planRuns(parts: RunnerParts, member: Member, input: RunInput): Promise<Plan> {
  if (input.read || input.procedure) return planCall(parts, member, input);
  if (input.changes) throw new KeyporterError('invalid_request', '`changes` needs `read` or `procedure`.');
  const { db, visits } = parts;
  const { task: text = null, model, personas = [], logins = [] } = input;
  const isVisit = input.target !== undefined;
  const isWhole = isVisit ? personas.length > 0 : input.agent && text && personas.length + logins.length === 0;
  if (!isWhole || (input.agent && model)) {
    throw new KeyporterError(
      'invalid_request',
      'Give `agent` and `task`, or `target` and `personas`. `logins` needs a target, and an agent brings its own model.',
    );
  }
  const agent = input.agent === undefined ? undefined : await findAgent(db, member, input.agent);
  if (agent) await findModel(db, member.workspaceId, (await findDefinition(db, agent)).model);
  return agent && !isVisit ? async () => ({ agent, tasks: [{ text }] }) : visits.plan(member, input, agent);
}

/** Takes the run that has been queued for longest. Of all the nodes that try, one gets it. */
function takeQueuedRun(db: Database, claims: Claims): Promise<Selectable<RunRow> | undefined> {
  const browsingElsewhere = db
    .selectFrom('grants')
    .select('agentId')
    .where(sql`${sql.lit(browserClaim(''))} || "siteId"`, 'in', claims.ofOthers());
  const oldest = db
    .selectFrom('runs')
    .select('id')
    .where('status', '=', 'queued')
    .where((eb) => eb('agentId', 'not in', browsingElsewhere).or('activeAt', '<', timestamp(-FIRST_CHOICE_MS)))
    .orderBy('activeAt')
    .limit(1);
  const taking = db.updateTable('runs').set({ status: 'running', nodeId: claims.holder, activeAt: timestamp() });
  return taking.where('id', '=', oldest).where('status', '=', 'queued').returningAll().executeTakeFirst();
}
