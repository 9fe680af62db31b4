import { InvalidArgumentError } from 'commander';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?))?$/;

/** Values separated by commas. The option may be repeated, and an empty value is an empty list. */
export function list(text: string, earlier: string[] = []): string[] {
  const values = text.split(',').map((value) => value.trim());
  return [...earlier, ...values.filter(Boolean)];
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

/** A time to come, or `never`. A date alone lasts to the end of that day. */
export function expiry(text: string): string {
  if (text === 'never') return text;
  const time = parseTime(text, 1, '23:59:59');
  if (time.getTime() <= Date.now()) throw new InvalidArgumentError('That time has passed.');
  return time.toISOString();
}

/** A time gone by. A date alone is the start of that day. */
export function since(text: string): string {
  return parseTime(text, -1, '00:00').toISOString();
}

/** A duration from now in one direction, or an ISO date, which is local unless it has an offset. */
function parseTime(text: string, direction: 1 | -1, defaultClock: string): Date {
  const [, amount, unit = ''] = /^(\d{1,5})([smhdw])$/.exec(text) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs) return new Date(Date.now() + direction * Number(amount) * unitMs);
  const [, day = '', clock = defaultClock] = DATE.exec(text) ?? [];
  const time = new Date(`${day}T${clock}`);
  // `Date` turns 30 February into a day in March.
  if (time.toJSON() && new Date(day).toJSON()?.startsWith(day)) return time;
  throw new InvalidArgumentError('Give a duration such as 30m, 12h or 7d, or a date such as 2030-01-31T17:00.');
}

/** Collects `name=value`. */
export function namedValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as name=value, such as city=Exampleville.');
  return { ...earlier, [text.slice(0, equals)]: text.slice(equals + 1) };
}
