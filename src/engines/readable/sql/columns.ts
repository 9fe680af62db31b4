import { type Amount, readAmount, soundsLikeAmount } from './amounts.ts';
import { inUtc, readDate, soundsLikeDate } from './dates.ts';

export type Value = string | number | null;

export interface Column {
  name: string;
  type: 'INTEGER' | 'REAL' | 'TEXT';
  values: Value[];
  unit?: string;
  /** Why it is text although it looks like amounts or dates. Compared as text, those would give wrong answers. */
  doubt?: string;
  /** It has 1 for true and 0 for false. */
  isBoolean?: boolean;
  /** Some of its cells span rows, each of which has their value. */
  isRepeated?: boolean;
}

const BLANK = /^(?:[-–—]{1,2}|n\/a)$/i;
/** Among amounts or dates. Among words, "None" is one of them. */
const NOTHING = new RegExp(String.raw`${BLANK.source}|^(?:none|null|\(none\)|\[ \])$`, 'i');
const LONGEST_EXAMPLE = 30;

/** Gives a column the type that all of its cells agree on. A number among them is one that its file declared. */
export function typeColumn(name: string, cells: Value[]): Column {
  const texts = new Set<string>();
  for (const cell of cells) if (typeof cell === 'string' && !NOTHING.test(cell)) texts.add(cell);
  const hasNumbers = cells.some((cell) => typeof cell === 'number');
  const asText: Column = {
    name,
    type: 'TEXT',
    values: cells.map((cell) => (cell === null || BLANK.test(`${cell}`) ? null : String(cell))),
  };
  if (texts.size === 0 && !hasNumbers) return asText;
  const convert = (by: (text: string) => Value | undefined): Value[] =>
    cells.map((cell) => (typeof cell === 'string' ? (by(cell) ?? null) : cell));
  const doubted = (doubt: string): Column => ({ ...asText, name: `${name}_text`, doubt });

  const truths = readEach(texts, (text) => /^(?:true|false)$/i.exec(text)?.[0].toLowerCase());
  if (
    truths.size === texts.size &&
    truths.size > 0 &&
    cells.every((cell) => typeof cell !== 'number' || cell === 0 || cell === 1)
  ) {
    const values = convert((text) => (truths.has(text) ? Number(truths.get(text) === 'true') : null));
    return { name, type: 'INTEGER', values, isBoolean: true };
  }

  const amounts = readEach(texts, readAmount);
  if (amounts.size === texts.size) {
    const units = new Set([...amounts.values()].map(({ unit }) => unit));
    if (units.size > 1) return doubted(`it mixes units: ${[...units].slice(0, 4).map(quoted).join(', ')}`);
    const mark = settle(amounts, ['.', ','] as const, ({ values }: Amount) => values);
    if (typeof mark !== 'string') return doubted(`its decimal mark is unclear, as in ${quoted(mark.example)}`);
    const twin = [...texts].find((text) => /^\d+\.\d+$/.test(text) && texts.has(`${text}0`));
    if (twin) return doubted(`${quoted(twin)} and ${quoted(`${twin}0`)} may be two versions`);
    const values = convert((text) => amounts.get(text)?.values[mark]);
    // `$5.00 / 2` is no division of whole numbers.
    const isWhole = (cell: Value, at: number): boolean =>
      values[at] === null || (typeof cell === 'number' ? Number.isInteger(cell) : /^-?\d+$/.test(`${cell}`));
    return { name, type: cells.every(isWhole) ? 'INTEGER' : 'REAL', values, unit: [...units][0] };
  }

  const dates = readEach(texts, readDate);
  if (dates.size === texts.size && !hasNumbers) {
    const order = settle(dates, ['dmy', 'mdy'] as const, (readings) => readings);
    if (typeof order !== 'string') return doubted(`day and month are unclear, as in ${quoted(order.example)}`);
    const values = convert((text) => dates.get(text)?.[order]) as (string | null)[];
    const utc = inUtc(values);
    return { name, type: 'TEXT', values: utc ?? values, ...(utc && { unit: 'UTC' }) };
  }

  const filled = cells.filter((cell) => typeof cell === 'number' || texts.has(cell ?? ''));
  const isMost = (test: (text: string) => boolean): boolean =>
    filled.filter((cell) => typeof cell === 'number' || test(cell as string)).length * 2 >= filled.length;
  const firstNotIn = (read: Map<string, unknown>): string => quoted([...texts].find((text) => !read.has(text)) ?? '');
  if (isMost((text) => amounts.has(text) || soundsLikeAmount(text)))
    return doubted(`${firstNotIn(amounts)} is no plain amount`);
  return isMost(soundsLikeDate) ? doubted(`${firstNotIn(dates)} is no whole date`) : asText;
}

function readEach<Read>(texts: Set<string>, read: (text: string) => Read | undefined): Map<string, Read> {
  const all = new Map<string, Read>();
  for (const text of texts) {
    const one = read(text);
    if (one) all.set(text, one);
  }
  return all;
}

/** The one of two ways by which every cell can be read, or either if they never differ. Otherwise a cell that shows the doubt. */
function settle<Read, Way extends string>(
  cells: Map<string, Read>,
  ways: readonly [Way, Way],
  readingsOf: (read: Read) => Partial<Record<Way, unknown>>,
): Way | { example: string } {
  const all = [...cells].map(([text, read]) => ({ text, readings: readingsOf(read) }));
  const possible = ways.filter((way) => all.every(({ readings }) => way in readings));
  if (possible.length === 1) return possible[0] as Way;
  const differing = all.find(({ readings }) => readings[ways[0]] !== readings[ways[1]]);
  return differing ? { example: differing.text } : ways[0];
}

function quoted(text: string): string {
  return JSON.stringify(text.length > LONGEST_EXAMPLE ? `${text.slice(0, LONGEST_EXAMPLE)}…` : text);
}
