export type DateOrder = 'dmy' | 'mdy';

/** A date as ISO 8601, under each order by which it can be read. */
export type DateReadings = Partial<Record<DateOrder, string>>;

const LANGUAGES = ['en', 'de', 'fr', 'es', 'pt', 'it', 'nl'];
const TIME = String.raw`(?:,? (?:at |um |à )?(?<time>noon|midnight|\d{1,2}(?::\d\d){0,2} ?(?:[ap]\.?m\.?)?)(?: ?(?:Uhr|h|GMT|UTC))?)?$`;
const DAY = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th|er|\.)?`;
const MONTH = String.raw`(?<month>\p{L}{3,10})\.?`;
const IN_WORDS = [`${MONTH} ${DAY},? `, `${DAY}[ -](?:de )?${MONTH},?[ -](?:de )?`].map(
  (form) =>
    new RegExp(String.raw`^(?:\p{L}{3,10}\.?, |(?<weekday>\p{L}{2,10})\.?,? )??${form}(?<year>\d{4})${TIME}`, 'iu'),
);
const IN_NUMBERS = new RegExp(
  String.raw`^(?<first>\d{1,2})(?<by>[./-])(?<second>\d{1,2})\k<by>(?<year>\d{4})${TIME}`,
  'i',
);
const YEAR_FIRST = new RegExp(String.raw`^(?<year>\d{4})([./])(?<month>\d{1,2})\2(?<day>\d{1,2})${TIME}`, 'i');
/** Alone, or as a reading puts it after a relative date. */
const ISO = /^(?:[^()]{1,40} \()?(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?)\)?$/;
const OFFSET = /(?<=:[\d.]+ ?)(?:Z|UTC|[+-]\d\d:?\d\d)$/;
/** A weekday may come first. */
const BESIDE_MONTH = [
  /^(\p{L}{3,10})\.?[ -]\d{1,4}\b/u,
  /^\p{L}{2,10}\.?,? (\p{L}{3,10})\.? \d{1,2}\b/u,
  /^(?:\p{L}{2,10}\.?,? )?\d{1,2}\.?[ -](\p{L}{3,10})\b/u,
];
const BEGINS_IN_NUMBERS =
  /^(?:\p{L}{2,10}\.?,? )?(?:\d{1,2}\/\d{1,2}\/\d\d(?:\d\d)?|\d\d([.-])\d\d\1\d\d|\d{1,2}([.-])\d{1,2}\2(?:19|20)\d\d|(?:19|20)\d\d([./])\d{1,2}\3\d{1,2})(?![\w.-])/u;
const LONGEST = 80;

let monthNames: [name: string, month: number][] | undefined;
let weekdayNames: string[] | undefined;

function monthOf(word: string): number | undefined {
  if (word === '') return undefined;
  monthNames ??= LANGUAGES.flatMap((language) => {
    const { format } = new Intl.DateTimeFormat(language, { month: 'long', timeZone: 'UTC' });
    return Array.from({ length: 12 }, (_, at): [string, number] => [format(Date.UTC(2000, at)).toLowerCase(), at + 1]);
  });
  const fitting = new Set(monthNames.flatMap(([name, month]) => (name.startsWith(word.toLowerCase()) ? month : [])));
  return fitting.size === 1 ? [...fitting][0] : undefined;
}

function isWeekday(word: string): boolean {
  weekdayNames ??= LANGUAGES.flatMap((language) => {
    const { format } = new Intl.DateTimeFormat(language, { weekday: 'long', timeZone: 'UTC' });
    return Array.from({ length: 7 }, (_, at) => format(Date.UTC(2000, 0, at + 1)).toLowerCase());
  });
  return weekdayNames.some((name) => name.startsWith(word.toLowerCase()));
}

export function readDate(written: string): DateReadings | undefined {
  if (written.length > LONGEST) return undefined;
  const text = written.replace(/\s+/g, ' ');
  const iso = ISO.exec(text)?.[1];
  if (iso) return { dmy: iso, mdy: iso };
  const parts = [...IN_WORDS, IN_NUMBERS, YEAR_FIRST].map((form) => form.exec(text)?.groups).find(Boolean);
  // In "Shipped 5 Jan 2026" the word would be lost.
  if (!parts || (parts.weekday && !isWeekday(parts.weekday))) return undefined;
  const { day, month, first, by, second, year, time } = parts;
  const on = (inMonth: unknown, ofMonth: unknown): string | undefined =>
    isoOf(Number(year), Number(inMonth), Number(ofMonth), time);
  const named = month && on(Number(month) || monthOf(month), day);
  const dmy = month ? named : on(second, first);
  // Nobody puts the month first between dots.
  const mdy = month ? named : by !== '.' && on(first, second);
  return dmy || mdy ? { ...(dmy && { dmy }), ...(mdy && { mdy }) } : undefined;
}

function isoOf(year: number, month: number, day: number, time: string | undefined): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  if (date.getUTCMonth() !== month - 1) return undefined;
  const iso = date.toISOString().slice(0, 10);
  if (time === undefined) return iso;
  const clock = time.toLowerCase().replace('noon', '12 pm').replace('midnight', '12 am');
  const [hour = 0, minute = 0, second] = (clock.match(/\d+/g) ?? []).map(Number);
  const half = /[ap]/.exec(clock)?.[0];
  const parts = [
    half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour,
    minute,
    ...(second === undefined ? [] : [second]),
  ];
  return `${iso} ${parts.map((part) => String(part).padStart(2, '0')).join(':')}`;
}

/** Whether a text speaks of a time in a way that does not sort. */
export function soundsLikeDate(text: string): boolean {
  if (text.length > LONGEST) return false;
  const isMonth = BESIDE_MONTH.some((form) => monthOf(form.exec(text)?.[1] ?? '') !== undefined);
  return isMonth || /\bago$/.test(text) || BEGINS_IN_NUMBERS.test(text) || readDate(text) !== undefined;
}

/** Times with different offsets sort rightly only in UTC. Nothing if these have no such difference. */
export function inUtc(times: (string | null)[]): (string | null)[] | undefined {
  const offsets = new Set(times.flatMap((time) => (time === null ? [] : (OFFSET.exec(time)?.[0] ?? ''))));
  if (offsets.size < 2 || offsets.has('')) return undefined;
  const moments = times.map((time) =>
    time === null ? null : new Date(time.replace(' ', 'T').replace(' ', '').replace('UTC', 'Z')),
  );
  return moments.some((moment) => Number.isNaN(moment?.getTime()))
    ? undefined
    : moments.map((moment) => moment?.toISOString() ?? null);
}
