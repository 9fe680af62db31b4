// Which rows of a table are its records.
import { tableRow } from '../blocks.ts';
import { cellsOf, columnNames, headerOf, plainText } from '../cells.ts';
import type { Table } from '../document.ts';
import { type DecimalMark, readAmount } from './amounts.ts';
import { readDate } from './dates.ts';

export interface Row {
  written: string[];
  plain: string[];
}

export interface Records {
  names: string[];
  rows: Row[];
  /** Rows that are no records: totals, and lines that run across the table. */
  leftOut: string[];
  /** Records that speak of a total, although their amounts are not that of the rows above. */
  suspects: string[];
}

const WORDS = '(?:sub-?)?totals?|sum|(?:zwischen)?summe|gesamt(?:summe|betrag)?|totale|totaal|合计|合計|итого';
const TOTAL = new RegExp(String.raw`^(?:(?:grand|page) )?(?:${WORDS})\s*:?$`, 'i');
const SPEAKS_OF_TOTAL = new RegExp(String.raw`^(?:\S+ ){0,2}(?:${WORDS})(?![\p{L}\d])`, 'iu');
const LONGEST_LABEL = 40;
const MARKS: DecimalMark[] = ['.', ','];

export function recordsOf(table: Table): Records {
  const { names, body } = headed(table);
  const remarks = new Set(table.remarks);
  const records: Records = { names, rows: [], leftOut: [], suspects: [] };
  const sums = { ofAll: new Sums(records.rows), ofGroup: new Sums(records.rows) };
  let isFirstFilled = true;
  for (const line of body) {
    const written = cellsOf(line);
    const plain = written.map(plainText);
    const label = plain.find(Boolean) ?? '';
    const isNamed = label.length <= LONGEST_LABEL && SPEAKS_OF_TOTAL.test(label);
    const isBare = isFirstFilled && !plain[0] && plain.every((cell) => !cell || readAmount(cell));
    const isSum = (isNamed || isBare) && Object.values(sums).some((each) => each.isIn(plain, isNamed ? 1 : 2));
    const isHeader = names.every((name, at) => name === (plain[at] ?? ''));
    if (remarks.has(line) || isSum || saysOnlyTotal(plain) || isHeader) {
      records.leftOut.push(plain.filter(Boolean).join(' '));
      sums.ofGroup = new Sums(records.rows);
      continue;
    }
    if (isNamed) records.suspects.push(plain.filter(Boolean).join(' '));
    isFirstFilled &&= Boolean(plain[0]);
    records.rows.push({ written, plain });
  }
  return records;
}

/** A file may begin with its first record, and a page may set its header in bold among the rows. */
function headed(table: Table): { names: string[]; body: string[] } {
  const names = columnNames(table);
  const first = cellsOf(table.rows[0] ?? '| |');
  if (!names.some(Boolean) && first.length > 1 && first.every((cell) => /^(?:\*\*.*\*\*)?$/.test(cell)))
    return { names: names.map((_, at) => plainText(first[at] ?? '')), body: table.rows.slice(1) };
  const kindOf = (cell: string): string =>
    readDate(cell) ? 'date' : /\d[.,]\d\d\b/.test(cell) && readAmount(cell) ? 'amount' : '';
  const kinds = [names.map(kindOf), first.map(plainText).map(kindOf)];
  if (!kinds[0]?.some(Boolean) || kinds[0].some((kind, at) => kind && kind !== kinds[1]?.[at]))
    return { names, body: table.rows };
  return { names: names.map(() => ''), body: [tableRow(headerOf(table)), ...table.rows] };
}

/** A row that says "Total", and has nothing else but amounts. */
function saysOnlyTotal(cells: string[]): boolean {
  const [label = '', ...rest] = cells.filter(Boolean);
  return TOTAL.test(label) && rest.every((cell) => /\d/.test(cell) && !/\p{L}{4}/u.test(cell));
}

/** The sums of the records that come from now on, by column and decimal mark. It adds them up only when asked. */
class Sums {
  readonly #rows: Row[];
  readonly #from: number;
  readonly #totals: number[] = [];
  #next: number;

  constructor(rows: Row[]) {
    this.#rows = rows;
    this.#from = this.#next = rows.length;
  }

  /** Whether one of these cells is the sum of its column, over at least so many records. */
  isIn(cells: string[], fewest: number): boolean {
    for (; this.#next < this.#rows.length; this.#next++)
      for (const [at, value] of valuesIn(this.#rows[this.#next]?.plain ?? []).entries())
        this.#totals[at] = (this.#totals[at] ?? 0) + value;
    const isSum = (value: number, at: number): boolean =>
      value !== 0 && Math.abs(value - (this.#totals[at] ?? 0)) < 0.005;
    return this.#next - this.#from >= fewest && valuesIn(cells).some(isSum);
  }
}

function valuesIn(cells: string[]): number[] {
  return cells.map(readAmount).flatMap((amount) => MARKS.map((mark) => amount?.values[mark] ?? 0));
}
