import pLimit from 'p-limit';
import type { Delivery, Firing } from '../../contract/api/schedules.ts';
import { Secret } from '../../contract/secret.ts';
import type { Member } from '../../core/identity/members.ts';
import type { Timer } from '../../core/timers.ts';
import { repeat } from '../../core/timers.ts';
import { runInterrupted } from '../runner/run-list.ts';
import { deliver } from '../webhooks/deliver.ts';
import { claimDueTime, claimNow, startFiring, storedProblem } from './fire.ts';
import { describeFiring, type FiringRecord, moveFiring, openFirings } from './firings.ts';
import { dueSchedules, openOrder, readSchedule, schedulesAhead, swapSchedule } from './records.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';
import { nextTimeOf } from './times.ts';

/** No timer is set for a due time, since a timer does not follow the clock when that jumps or the machine sleeps. */
const TICK_MS = 1000;
const DUE_PER_TICK = 200;
/** A clock that goes back less repeats no time. One that goes back more was wrong, so times are worked out anew. */
const CLOCK_CORRECTION_MS = 3 * 3_600_000;
/** A job that nobody has taken in this long went with its node. */
const LOST_JOB_MS = 60_000;
const [START_JOB, REPORT_JOB] = ['schedule-start', 'schedule-report'];

/** Fires schedules and reports their results. Every node runs one, and each step is claimed in the store. */
export class Scheduler {
  readonly #parts: ScheduleParts;
  readonly #inTurn = pLimit(1);
  readonly #starting = new Set<Promise<unknown>>();
  #ticking: Timer | undefined;
  #isClosed = false;

  private constructor(parts: ScheduleParts) {
    this.#parts = parts;
  }

  /** Also takes up what was due or undelivered when the gateway last stopped. */
  static async start(parts: ScheduleParts): Promise<Scheduler> {
    const scheduler = new Scheduler(parts);
    await parts.queue.work(START_JOB, 4, async (id) => void (await scheduler.#start(Number(id))));
    await parts.queue.work(
      REPORT_JOB,
      100,
      async (id) => void (await parts.claims.during(`${REPORT_JOB} ${id}`, () => scheduler.#report(Number(id)))),
    );
    for (const firing of await openFirings(parts.db)) await scheduler.#sendJob(firing);
    scheduler.#ticking = repeat(parts.log, 'looking after schedules', TICK_MS, () => scheduler.tick());
    return scheduler;
  }

  /** Does whatever the clock and the store call for now. */
  tick(): Promise<void> {
    const { db } = this.#parts;
    return this.#inTurn(async () => {
      await this.#advanceFirings();
      await this.#each(schedulesAhead(db, CLOCK_CORRECTION_MS), (schedule) =>
        swapSchedule(db, schedule, nextTimeOf(schedule)),
      );
      await this.#each(dueSchedules(db, DUE_PER_TICK), async (schedule) =>
        this.#sendJob(await claimDueTime(db, schedule)),
      );
    });
  }

  /** Starts the schedule's runs for its editor, even while it is paused. */
  async runNow(member: Member, schedule: ScheduleRow): Promise<Firing> {
    await this.#inTurn(() => this.#advanceFirings());
    const claimed = await claimNow(this.#parts.db, member, schedule);
    return describeFiring(this.#parts, (await this.#start(claimed.id)) ?? claimed);
  }

  /** Deliveries under way are left for the next node, or the next start. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#ticking?.close();
    await this.#inTurn(() => Promise.allSettled(this.#starting));
  }

  /** One row that cannot be dealt with holds up no other. */
  async #each<Row>(rows: Promise<Row[]>, work: (row: Row) => Promise<unknown>): Promise<void> {
    for (const row of await rows) await work(row).catch(this.#logFailure);
  }

  readonly #logFailure = (error: unknown): void =>
    this.#parts.log.error({ err: error }, 'looking after schedules failed');

  #advanceFirings(): Promise<void> {
    return this.#each(openFirings(this.#parts.db), async (firing) => this.#sendJob(await this.#advance(firing)));
  }

  /** Ends a firing whose runs are over, and takes up one whose node was lost. Gives it if it now needs a job. */
  async #advance(firing: FiringRecord): Promise<FiringRecord | undefined> {
    const { db, claims } = this.#parts;
    const { id, status, delivery } = firing;
    if (status === 'running') {
      const ended = (await describeFiring(this.#parts, firing)).status;
      return ended === 'running' ? undefined : moveFiring(db, id, { status }, { status: ended, delivery: 'pending' });
    }
    // Whoever starts or delivers a firing holds a claim meanwhile, so one that can be had shows that its node is gone.
    if (status === 'starting') {
      const failed = { status: 'failed', problem: storedProblem(runInterrupted()), delivery: 'pending' } as const;
      return (await claims.during(`${START_JOB} ${id}`, () => moveFiring(db, id, { status }, failed)))?.value;
    }
    if (delivery === 'sending') {
      return (
        await claims.during(`${REPORT_JOB} ${id}`, () => moveFiring(db, id, { delivery }, { delivery: 'pending' }))
      )?.value;
    }
    const isLost = Math.abs(Date.now() - Date.parse(firing.activeAt)) >= LOST_JOB_MS;
    return isLost ? moveFiring(db, id, delivery ? { delivery } : { status }, {}) : undefined;
  }

  async #sendJob(firing: FiringRecord | undefined): Promise<void> {
    if (firing?.status === 'due') await this.#parts.queue.send(START_JOB, String(firing.id));
    if (firing?.delivery === 'pending') await this.#parts.queue.send(REPORT_JOB, String(firing.id));
  }

  async #start(id: number): Promise<FiringRecord | undefined> {
    const starting = this.#parts.claims.during(`${START_JOB} ${id}`, () => startFiring(this.#parts, id));
    this.#starting.add(starting);
    const firing = (await starting.finally(() => this.#starting.delete(starting)))?.value;
    await this.#sendJob(firing);
    return firing;
  }

  async #report(id: number): Promise<void> {
    const { db } = this.#parts;
    const firing = await moveFiring(db, id, { delivery: 'pending' }, { delivery: 'sending' });
    if (!firing) return;
    const delivery = await report(this.#parts, firing).catch((error: unknown) => {
      this.#parts.log.error({ err: error, scheduleId: firing.scheduleId }, 'reporting a result failed');
      return 'failed' as const;
    });
    if (!this.#isClosed) await moveFiring(db, id, { delivery: 'sending' }, { delivery });
  }
}

/**
 * Posts a firing's result to its schedule's webhook.
 *
 * @returns Null if there is none, or if it is a later editor's, who may not see this result.
 */
async function report(parts: ScheduleParts, firing: FiringRecord): Promise<Delivery | null> {
  const schedule = await readSchedule(parts.db, firing.scheduleId);
  if (schedule?.memberId !== firing.memberId) return null;
  const { webhook } = await openOrder(parts.sealer, schedule);
  if (!webhook) return null;
  const { delivery: _delivery, ...result } = await describeFiring(parts, firing);
  const data = { schedule: { id: schedule.id, name: schedule.name }, ...result };
  const hook = { url: new URL(webhook.url), secret: new Secret(webhook.secret) };
  return (await deliver(parts.http, hook, { type: `schedule.${result.status}`, data })) ? 'delivered' : 'failed';
}
