export const DAYS = ['MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT', 'SUN'];

/** One time of day on some days of the week: what the picker can say. */
export interface Weekly {
  /** As `07:30`. */
  time: string;
  days: string[];
}

/** Nothing, if it lacks a time or a day. */
export function toCron({ time, days }: Weekly): string {
  if (!time || days.length === 0) return '';
  const [hour, minute] = time.split(':').map(Number);
  const listed = DAYS.filter((day) => days.includes(day)).join();
  return `${minute} ${hour} * * ${days.length === DAYS.length ? '*' : listed === 'MON,TUE,WED,THU,FRI' ? 'MON-FRI' : listed}`;
}

/** The same days at another time. */
export function atTime(cron: string, time: string): string {
  const [hour, minute] = time.split(':').map(Number);
  return time ? cron.trim().replace(/^\S+\s+\S+(?=(?:\s+\S+){3}$)/, `${minute} ${hour}`) : cron;
}

/** Nothing, if the expression says more than the picker can. */
export function fromCron(cron: string): Weekly | undefined {
  const [, minute, hour, weekdays] = /^([0-5]?\d)\s+([01]?\d|2[0-3])\s+\*\s+\*\s+(\S+)$/.exec(cron.trim()) ?? [];
  if (!minute || !hour || !weekdays) return undefined;
  const ranges = weekdays === '*' ? [DAYS] : weekdays.toUpperCase().split(',').map(daysIn);
  if (ranges.some((range) => range.length === 0)) return undefined;
  const days = DAYS.filter((day) => ranges.flat().includes(day));
  return { time: `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`, days };
}

/** In cron, Sunday is both 0 and 7. */
function daysIn(range: string): string[] {
  const week = ['SUN', ...DAYS];
  const [first = '', last = first, ...more] = range.split('-');
  const from = /^[0-7]$/.test(first) ? Number(first) : week.indexOf(first);
  const to = last === first ? from : /^[0-7]$/.test(last) ? Number(last) : week.lastIndexOf(last);
  return from < 0 || more.length > 0 ? [] : week.slice(from, to + 1);
}
