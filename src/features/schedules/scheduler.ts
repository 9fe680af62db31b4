import pLimit from 'p-limit';
import type { Delivery, Firing } from '../../contract/api/schedules.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Member } from '../../core/identity/members.ts';
import { repeat, type Timer } from '../../core/timers.ts';
import { claimDueTime, claimNow, startFiring } from './fire.ts';
import { describeFiring, type FiringRecord, moveFiring, openFirings } from './firings.ts';
import { swapSchedule } from './records.ts';
import { report, reportAgain } from './report.ts';
import type { ScheduleParts, ScheduleRow } from './tables.ts';
import { nextTimeOf } from './times.ts';

/** No timer is set for a due time, since a timer does not follow the clock when that jumps or the machine sleeps. */
const TICK_MS = 1000;
const DUE_PER_TICK = 200;
/** A clock that goes back less repeats no time. One that goes back more was wrong, so times are worked out anew. */
const CLOCK_CORRECTION_MS = 3 * 3_600_000;

/** Fires schedules and reports their results. Every node runs one, and each step is claimed in the store. */
export class Scheduler {
  readonly #parts: ScheduleParts;
  readonly #inTurn = pLimit(1);
  readonly #ticking: Timer;
  #isClosed = false;

  /** It starts with what was due or undelivered when the gateway last stopped. */
  constructor(parts: ScheduleParts) {
    this.#parts = parts;
    const chore = (): unknown => parts.stopping.aborted || this.tick();
    this.#ticking = repeat(parts.log, 'looking after schedules', TICK_MS, chore, 0);
  }

  /** Does whatever the clock and the store call for now. */
  tick(): Promise<void> {
    const { db } = this.#parts;
    return this.#inTurn(async () => {
      await this.#each(openFirings(db), (firing) => this.#advance(firing));
      const schedules = db.selectFrom('schedules').selectAll();
      const ahead = schedules.where('reckonedAt', '>', timestamp(CLOCK_CORRECTION_MS)).where('paused', '=', 0);
      await this.#each(ahead.execute(), (schedule) => swapSchedule(db, schedule, nextTimeOf(schedule)));
      const due = schedules.where('nextAt', '<=', timestamp()).orderBy('nextAt').limit(DUE_PER_TICK);
      await this.#each(due.execute(), (schedule) =>
        claimDueTime(db, schedule).then((firing) => firing && this.#advance(firing)),
      );
    });
  }

  /** Starts the schedule's runs for its editor, even while it is paused. */
  runNow(member: Member, schedule: ScheduleRow): Promise<Firing> {
    const { db } = this.#parts;
    return this.#inTurn(async () => {
      await this.#each(openFirings(db), (firing) => this.#advance(firing));
      return describeFiring(this.#parts, await this.#advance(await claimNow(db, member, schedule)));
    });
  }

  /** Deliveries under way are left for the next node, or the next start. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#ticking.close();
  }

  /** One row that cannot be dealt with holds up no other. */
  async #each<Row>(rows: Promise<Row[]>, work: (row: Row) => Promise<unknown>): Promise<void> {
    for (const row of await rows) await work(row).catch(this.#logFailure);
  }

  readonly #logFailure = (error: unknown): void =>
    this.#parts.log.error({ err: error }, 'looking after schedules failed');

  /** Takes a firing as far as it can go now. Its delivery goes on in the background. */
  async #advance(firing: FiringRecord): Promise<FiringRecord> {
    const { db, claims } = this.#parts;
    const { id, status } = firing;
    let now: FiringRecord | undefined;
    if (status === 'running') {
      const ended = (await describeFiring(this.#parts, firing)).status;
      if (ended !== 'running') now = await moveFiring(db, id, { status }, { status: ended, delivery: 'pending' });
      if (now)
        claims
          .during(`report again ${firing.scheduleId}`, () => reportAgain(this.#parts, firing))
          .catch(this.#logFailure);
    } else if (status === 'due' || status === 'starting') {
      now = (await claims.during(`start ${id}`, () => startFiring(this.#parts, id)))?.value;
    }
    const { delivery } = now ?? firing;
    if (delivery === 'pending' || delivery === 'sending')
      claims.during(`report ${id}`, () => this.#report(id, delivery)).catch(this.#logFailure);
    return now ?? firing;
  }

  async #report(id: number, from: Delivery): Promise<void> {
    const { db } = this.#parts;
    const firing = await moveFiring(db, id, { delivery: from }, { delivery: 'sending' });
    if (!firing) return;
    const delivery = await report(this.#parts, firing).catch((error: unknown) => {
      this.#parts.log.error({ err: error, scheduleId: firing.scheduleId }, 'reporting a result failed');
      return 'failed' as const;
    });
    if (!this.#isClosed) await moveFiring(db, id, { delivery: 'sending' }, { delivery });
  }
}
