import { Cron } from 'croner';
import { KeyporterError } from '../../contract/errors.ts';
import { isTimeZone } from '../../contract/time-zone.ts';
import type { ScheduleRow } from './tables.ts';

type Timing = Pick<ScheduleRow, 'cron' | 'timeZone'>;

/**
 * The next times after one, in the stored form. A time of day that daylight saving skips fires as the gap ends, and one
 * that it repeats fires once. An interval, such as every half hour, keeps its pace through both.
 */
export function timesAfter(timing: Timing, after: Date, count: number): string[] {
  return read(timing)
    .nextRuns(count, after)
    .map((time) => time.toISOString());
}

/** The columns of a schedule that is to fire from now on. */
export function nextTimeOf(timing: Timing): { nextAt: string | null; reckonedAt: string } {
  const now = new Date();
  return { nextAt: timesAfter(timing, now, 1)[0] ?? null, reckonedAt: now.toISOString() };
}

export function inWords(timing: Timing): string {
  return read(timing).describe() ?? timing.cron;
}

/** Refuses what cannot be read, and what would never fire. */
export function ensureFires(timing: Timing): void {
  if (!isTimeZone(timing.timeZone)) {
    throw new KeyporterError(
      'invalid_schedule',
      'There is no such time zone. Give a name such as Europe/Berlin or UTC.',
    );
  }
  if (nextTimeOf(timing).nextAt === null) throw badCron('No date fits it');
}

function read({ cron, timeZone }: Timing): Cron {
  // With a colon, the library would take it for one date.
  if (cron.includes(':')) throw badCron('It holds a date or a time of day');
  try {
    return new Cron(cron, { timezone: timeZone, mode: '5-part' });
  } catch (error) {
    throw badCron((error as Error).message.replace(/^CronPattern: |\.$/g, ''));
  }
}

function badCron(cause: string): KeyporterError {
  return new KeyporterError(
    'invalid_schedule',
    `That cron expression cannot be used. ${cause}. Give minute, hour, day, month and weekday, as in "30 7 * * MON-FRI".`,
  );
}
