/** Starts a piece of text that names something by its markup, as a link or a heading does. */
export const NAMING = '\0';

/** Counts, ages, times of day, money and shares. Any other number may be what tells two records apart. */
const MEASURES = [
  /\b\d+ ?[a-z]+ ago\b/g,
  /^\d+(?:[.,]\d+)? ?(?:[a-z]+|[KMG]i?B)\b/g,
  /\b\d\d?:\d\d(?::\d\d)?\b/g,
  /\p{Sc} ?[\d.,]+|\b[\d.,]{1,20} ?[%\p{Sc}]/gu,
  /(?<=^|: )(?:\d\d?|\d+\.\d\d?)$|\(\d{1,3}\)$/g,
];
const LONGEST_MEASURED = 200;
/** A state, and the button that changed it. */
const MOST_REWORDED = 2;

/** A row, a list item or a card, as it read at one moment. */
export interface RecordReading {
  pieces: string[];
  /** What its markup identifies it by, if anything. */
  key: string;
  /** What its fields hold. */
  values: string;
  /** It and the records beside it. */
  list: ListReading;
}

export interface ListReading {
  rows: string[][];
  keys: string[];
  /** Of the rows that have fields. */
  values: string[];
}

function withoutMeasures(piece: string): string {
  if (piece.length > LONGEST_MEASURED || !/\d/.test(piece)) return piece;
  return MEASURES.reduce((text, measure) => text.replace(measure, '~'), piece);
}

/** The pieces that are gone, other than by a change of a measure. */
export function lostPieces(before: string[], now: string[]): string[] {
  const kept = new Set(now.map(withoutMeasures));
  return before.map(withoutMeasures).filter((piece) => !kept.has(piece));
}

/** Its pieces up to the first with a letter. */
export function titleOf(pieces: string[]): string {
  return pieces.slice(0, pieces.findIndex((piece) => /\p{L}/u.test(piece)) + 1 || undefined).join('\n');
}

const steadiness = new WeakMap<ListReading, { now: ListReading; isSteady: boolean }>();

/** Whether a list has the same titles in the same order, and most rows the same words: it was not sorted, filtered or turned. */
function isSteady(before: ListReading, now: ListReading): boolean {
  let known = steadiness.get(before);
  if (known?.now !== now) {
    const pairs = before.rows.map((row, place) => [row, now.rows[place] ?? []] as const);
    const isSteady =
      before.rows.length === now.rows.length &&
      pairs.every(([was, is]) => titleOf(was) === titleOf(is)) &&
      pairs.filter(([was, is]) => lostPieces(was, is).length > 0).length <= pairs.length / 2;
    known = { now, isSteady };
    steadiness.set(before, known);
  }
  return known.isSteady;
}

export function readsTheSame(before: RecordReading, now: RecordReading): boolean {
  const { pieces, key } = before;
  return key === now.key && pieces.length === now.pieces.length && startsWith(now.pieces, pieces);
}

function startsWith(row: string[], start: string[]): boolean {
  return start.every((piece, place) => row[place] === piece);
}

/**
 * Whether a record that reads differently was only edited. Frameworks give the nodes of one record to another, so
 * whatever could name it must be as it was, and what is left must fit no other record, then or now.
 */
export function wasEdited(before: RecordReading, now: RecordReading): boolean {
  if (before.key !== now.key || titleOf(before.pieces) !== titleOf(now.pieces)) return false;
  const lost = lostPieces(before.pieces, now.pieces);
  if (lost.some((piece) => piece.startsWith(NAMING) || /[\d@]/.test(piece))) return false;
  const lists = [before.list, now.list];
  if (now.key !== '' && lists.every(({ keys }) => keys.indexOf(now.key) === keys.lastIndexOf(now.key))) return true;
  const differs = before.pieces.findIndex((piece, place) => piece !== now.pieces[place]);
  const start = before.pieces.slice(0, differs < 0 ? undefined : differs);
  if (start.length === 0 || lists.some(({ rows }) => rows.filter((row) => startsWith(row, start)).length > 1))
    return false;
  return lost.length === 0 || (lost.length <= MOST_REWORDED && isSteady(before.list, now.list));
}

/** Rows of fields differ only in their values, which typing changes too. But not to another row's, or as rows come and go. */
export function holdsAnother(before: RecordReading, now: RecordReading): boolean {
  if (before.values === now.values) return false;
  return before.list.rows.length !== now.list.rows.length || before.list.values.includes(now.values);
}
