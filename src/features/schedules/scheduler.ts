import pLimit from 'p-limit';
import type { Firing } from '../../contract/api/schedules.ts';
import type { Access } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Toolbox } from '../../tools/tool.ts';
import { runInterrupted } from '../runner/run-list.ts';
import type { Runner } from '../runner/runner.ts';
import type { ScheduleRow } from '../transcripts/tables.ts';
import { claimDueTime, claimNow, startFiring, storedProblem } from './fire.ts';
import { describeFiring, type FiringRecord, moveFiring, openFirings } from './firings.ts';
import { dueSchedules, schedulesAhead, swapSchedule } from './records.ts';
import { report } from './report.ts';
import { reckon } from './times.ts';

/** No timer is set for a due time, since a timer does not follow the clock when that jumps or the machine sleeps. */
const TICK_MS = 1000;
const DUE_PER_TICK = 200;
/** A clock that goes back less repeats no time. One that goes back more was wrong, so times are worked out anew. */
const CLOCK_CORRECTION_MS = 3 * 3_600_000;
/** A job that nobody has taken or finished in this long went with its node. */
const LOST_JOB_MS = 60_000;
/** Longer than all the tries of one delivery. */
const LOST_DELIVERY_MS = 15 * 60_000;
const [START_JOB, REPORT_JOB] = ['schedule-start', 'schedule-report'];

/** Fires schedules and reports their results. Every node runs one, and each step is claimed in the store. */
export class Scheduler {
  readonly #access: Access;
  readonly #runner: Runner;
  readonly #inTurn = pLimit(1);
  readonly #starting = new Set<Promise<unknown>>();
  /** The firings that this node is delivering. */
  readonly #reporting = new Set<number>();
  #ticking: NodeJS.Timeout | undefined;

  private constructor(access: Access, runner: Runner) {
    this.#access = access;
    this.#runner = runner;
  }

  /** Also takes up what was due or undelivered when the gateway last stopped. */
  static async start({ access }: Toolbox, runner: Runner): Promise<Scheduler> {
    const scheduler = new Scheduler(access, runner);
    await access.queue.work(START_JOB, 4, async (id) => void (await scheduler.#start(Number(id))));
    await access.queue.work(REPORT_JOB, 100, (id) => scheduler.#report(Number(id)));
    for (const firing of await openFirings(access.db)) await scheduler.#sendJob(firing);
    scheduler.#ticking = setInterval(() => {
      if (scheduler.#inTurn.activeCount > 0) return;
      scheduler.tick().catch(scheduler.#logFailure);
    }, TICK_MS).unref();
    return scheduler;
  }

  /** Does whatever the clock and the store call for now. */
  tick(): Promise<void> {
    const { db } = this.#access;
    return this.#inTurn(async () => {
      await this.#advanceFirings();
      await this.#each(schedulesAhead(db, CLOCK_CORRECTION_MS), (schedule) =>
        swapSchedule(db, schedule, reckon(schedule)),
      );
      await this.#each(dueSchedules(db, DUE_PER_TICK), async (schedule) =>
        this.#sendJob(await claimDueTime(db, schedule)),
      );
    });
  }

  /** Starts the schedule's runs for its editor, even while it is paused. */
  async runNow(member: Member, schedule: ScheduleRow): Promise<Firing> {
    await this.#inTurn(() => this.#advanceFirings());
    const claimed = await claimNow(this.#access.db, member, schedule);
    return describeFiring(this.#access, (await this.#start(claimed.id)) ?? claimed);
  }

  /** Deliveries under way are left for the next node, or the next start. */
  async close(): Promise<void> {
    clearInterval(this.#ticking);
    await this.#inTurn(() => Promise.allSettled(this.#starting));
    const unfinished = [...this.#reporting];
    this.#reporting.clear();
    for (const id of unfinished)
      await moveFiring(this.#access.db, id, { delivery: 'sending' }, { delivery: 'pending' });
  }

  /** One row that cannot be dealt with holds up no other. */
  async #each<Row>(rows: Promise<Row[]>, work: (row: Row) => Promise<unknown>): Promise<void> {
    for (const row of await rows) await work(row).catch(this.#logFailure);
  }

  readonly #logFailure = (error: unknown): void =>
    this.#access.log.error({ err: error }, 'looking after schedules failed');

  #advanceFirings(): Promise<void> {
    return this.#each(openFirings(this.#access.db), async (firing) => this.#sendJob(await this.#advance(firing)));
  }

  /** Ends a firing whose runs are over, and takes up one whose node was lost. Gives it if it now needs a job. */
  async #advance(firing: FiringRecord): Promise<FiringRecord | undefined> {
    const { db } = this.#access;
    const { id, status, delivery } = firing;
    if (status === 'running') {
      const ended = (await describeFiring(this.#access, firing)).status;
      return ended === 'running' ? undefined : moveFiring(db, id, { status }, { status: ended, delivery: 'pending' });
    }
    const quietMs = Math.abs(Date.now() - Date.parse(firing.activeAt));
    if (quietMs < (delivery === 'sending' ? LOST_DELIVERY_MS : LOST_JOB_MS) || this.#reporting.has(id))
      return undefined;
    if (delivery) return moveFiring(db, id, { delivery }, { delivery: 'pending' });
    const interrupted = { status: 'failed', problem: storedProblem(runInterrupted()), delivery: 'pending' } as const;
    return moveFiring(db, id, { status }, status === 'starting' ? interrupted : {});
  }

  async #sendJob(firing: FiringRecord | undefined): Promise<void> {
    if (firing?.status === 'due') await this.#access.queue.send(START_JOB, String(firing.id));
    if (firing?.delivery === 'pending') await this.#access.queue.send(REPORT_JOB, String(firing.id));
  }

  async #start(id: number): Promise<FiringRecord | undefined> {
    const starting = startFiring(this.#runner, id).finally(() => this.#starting.delete(starting));
    this.#starting.add(starting);
    const firing = await starting;
    await this.#sendJob(firing);
    return firing;
  }

  async #report(id: number): Promise<void> {
    const { db } = this.#access;
    const firing = await moveFiring(db, id, { delivery: 'pending' }, { delivery: 'sending' });
    if (!firing) return;
    this.#reporting.add(id);
    const delivery = await report(this.#access, firing).catch((error: unknown) => {
      this.#access.log.error({ err: error, scheduleId: firing.scheduleId }, 'reporting a result failed');
      return 'failed' as const;
    });
    if (this.#reporting.delete(id)) await moveFiring(db, id, { delivery: 'sending' }, { delivery });
  }
}
