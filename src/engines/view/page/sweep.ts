import type { ListCount, Progress } from '../outline.ts';
import { adjoins, deepText, heightOf, isFilled, type Line, longestRun, pitchOf, type Stretch } from './lines.ts';
import { countOf } from './list-counts.ts';
import {
  heightOfOthers,
  holdersIn,
  type List,
  linesOf,
  listsIn,
  noteWhole,
  roomOf,
  screenOf,
  viewOf,
} from './lists.ts';
import { announceScroll, nextFrame, nextTask, scrollBy } from './scrolling.ts';
import { trackIn } from './sideways.ts';

const LOADING_MARKS = '[aria-busy=true], [class*=skeleton i]';
const LOADING_WORDS = /^\W*(?:loading|please wait)(?: more| rows?| data| \d+)*\W*$/i;
/** The gateway gets a turn this often, to see to requests and limits. */
const BURST_MS = 100;
/** How long rows are waited for: those that say they are coming, empty room, and rows that only look unfinished. */
const PATIENCE_MS = { loading: 4000, empty: 1500, doubt: 600 };
const MOST_VAIN_DOUBTS = 3;
const CHECKED_STEPS = 2;
const MOST_FRAMES = 6;
/** By how many pixels a row may seem to move through rounding. */
const SLACK = 2;
/** In heights of the pane. */
const MOST_SETBACK = 4;

/** What is waited for after each scroll. A list is read at the quickest pace at which its rows are seen to be finished. */
const Pace = { task: 0, frames: 1, rest: 2 } as const;

/** A row, placed from the top of its list. */
export interface Place extends Stretch {
  text: string;
}

export interface DrawnRow extends Line, Place {}

export interface SweptRow<Form> extends Place {
  form: Form;
}

/** Scrolls through one list and keeps each row once. Each view overlaps the last, which tells the new rows from the old. */
export class Sweep<Form> {
  readonly rows: SweptRow<Form>[] = [];
  /** Which of its pane's lists it is. */
  readonly ordinal: number;
  #list: List;
  readonly #capture: (row: DrawnRow, sweep: Sweep<Form>) => Form;
  readonly #before: ListCount;
  #pace: number = Pace.task;
  #steps = 0;
  #isWhole = false;
  #missedAbove = false;
  /** Its rows have been seen to move, so their places do not tell them apart. */
  #isShifting = false;
  /** How far above its old place the last row is looked for. */
  #setback = 0;
  /** The setback with which it was last scrolled. Looking at one view again must not add to it. */
  #triedSetback = 0;
  #stuckSince: number | undefined;
  /** Texts that have turned out to stand for a row that is on its way, and texts that only looked so. */
  readonly #placeholders = new Set<string>();
  readonly #genuine = new Set<string>();
  #doubted: Place | undefined;

  constructor(list: List, capture: (row: DrawnRow, sweep: Sweep<Form>) => Form) {
    this.#list = list;
    this.#capture = capture;
    this.ordinal = listsIn([list.pane]).findIndex(({ extent }) => extent === list.extent);
    this.#before = countOf(list);
  }

  /** The list as it is now. Some pages replace all of its elements to draw other rows. */
  get list(): List {
    const { pane, extent, holders, stage = extent, to } = this.#list;
    if (!stage.isConnected) this.#list = listsIn([pane])[this.ordinal] ?? this.#list;
    else if (holders.length === 0 || holders.some((holder) => !holder.isConnected))
      this.#list = { ...this.#list, holders: to ? [trackIn(pane)] : holdersIn(stage) };
    return this.#list;
  }

  /** How much was read. `total` is more than `rows` unless that was all. */
  get count(): ListCount {
    const { length: rows } = this.rows;
    const { lacksColumns, total } = countOf(this.list);
    const isWhole = this.#isWhole && !this.#missedAbove;
    const estimate = Math.max(total || this.#before.total, rows + 1);
    return { rows, total: isWhole ? rows : estimate, lacksColumns, wasSwept: true };
  }

  drawn(): DrawnRow[] {
    const { list } = this;
    const room = roomOf(list);
    const rows = linesOf(list).map(({ top, bottom, parts }) => ({
      top: top - room.top,
      bottom: bottom - room.top,
      parts,
      text: parts.map(deepText).join(' ').trim(),
    }));
    // Nodes that wait to be used again are parked above the list.
    return rows.filter(({ bottom }) => bottom > 0);
  }

  /** Brings a height of the list to the top of its pane. */
  scrollTo(top: number): void {
    const { list } = this;
    announceScroll();
    scrollBy(list.pane, roomOf(list).top + top - viewOf(list.pane, list.to).top, list.to);
  }

  /** Reads on for a moment. @param isRested The page has come to rest since the last call. */
  async advance(isRested: boolean, mostRows: number): Promise<Progress> {
    if (isRested && this.#pace < Pace.rest && this.#hasChanged()) return this.#startOver(Pace.rest);
    if (isRested && !this.#take(true) && this.#isOver()) return 'done';
    for (const end = performance.now() + BURST_MS; performance.now() < end; ) {
      if (this.rows.length >= mostRows) return 'done';
      const last = this.rows.at(-1);
      this.#triedSetback = this.#setback;
      this.scrollTo(last ? Math.max(last.top, last.bottom - screenOf(this.list) / 4) - this.#setback : 0);
      if (this.#pace === Pace.rest) return nextFrame().then(() => 'waiting');
      const hasMoved = await this.#step();
      // Such a list measures its rows only as they are painted.
      if (this.#isShifting && this.#pace === Pace.task) return this.#startOver(Pace.frames);
      if (!hasMoved) return 'waiting';
      if (this.#pace > Pace.task || ++this.#steps > CHECKED_STEPS + 1) continue;
      await nextFrame();
      await this.#untilStill();
      if (this.#hasChanged()) return this.#startOver(Pace.frames);
    }
    return 'moving';
  }

  async #step(): Promise<boolean> {
    await nextTask();
    if (this.#pace === Pace.task && this.#take(false)) return true;
    await this.#untilStill();
    if (this.#take(false, true)) return true;
    await nextFrame();
    return this.#take(false);
  }

  async #untilStill(): Promise<void> {
    const texts = (): string => this.list.holders.map(deepText).join();
    for (let frame = 0, before = texts(); frame < MOST_FRAMES; frame++) {
      await nextFrame();
      const now = texts();
      if (now === before) return;
      before = now;
    }
  }

  /** Whether rows that were kept have since been filled in. */
  #hasChanged(): boolean {
    const drawn = this.drawn();
    const texts = new Set(drawn.map(({ text }) => text));
    const again = this.rows.slice(-drawn.length).filter((row) => drawn.some((now) => isLevel(now, row)));
    return again.filter(({ text }) => !texts.has(text)).length > 1;
  }

  #startOver(pace: number): Progress {
    this.#pace = pace;
    this.rows.length = 0;
    this.#setback = 0;
    this.#stuckSince = undefined;
    return 'moving';
  }

  /** Keeps the finished rows that follow those kept so far, and tells whether there were any. */
  #take(isRested: boolean, isStill = isRested): boolean {
    const drawn = this.drawn();
    const { length } = this.rows;
    this.#learnFrom(drawn);
    const first = this.#firstNew(drawn, isRested, isStill);
    for (let next = first < 0 ? drawn.length : first; next < drawn.length; next++) {
      const [above, row] = [drawn[next - 1], drawn[next]];
      const isAfterHole = above && row && this.rows.length > 0 && !adjoins(above, row);
      if (!row || (isAfterHole && !this.#hasWaited('doubt')) || this.#isUnfinished(row, above, drawn[next + 1])) break;
      if (isAfterHole && row.top - above.bottom > screenOf(this.list) / 2) break;
      this.rows.push({ top: row.top, bottom: row.bottom, text: row.text, form: this.#capture(row, this) });
    }
    if (this.rows.length > length) this.#stuckSince = undefined;
    else this.#stuckSince ??= performance.now();
    return this.rows.length > length;
  }

  /** Which of the drawn rows is the next to keep, or -1 if they do not go on from the last. */
  #firstNew(drawn: DrawnRow[], isRested: boolean, isStill: boolean): number {
    const last = this.rows.at(-1);
    if (!last) {
      const above = (drawn[0]?.top ?? 0) - heightOfOthers(this.list, drawn);
      this.#missedAbove = above > screenOf(this.list) / 2;
      return above < pitchOf(longestRun(drawn)) / 2 || (isRested && this.#hasWaited('doubt')) ? 0 : -1;
    }
    // Rows move as their heights are measured, so the text decides. Among equal rows the place does.
    const distance = (row: Place): number => Math.abs(row.top - last.top);
    const [same] = drawn.filter(({ text }) => text === last.text).sort((a, b) => distance(a) - distance(b));
    const hasTwin = this.rows.slice(-drawn.length, -1).some(({ text }) => text === last.text);
    if (same && (isLevel(same, last) || (isStill && (!hasTwin || this.#isShifting)))) {
      this.#isShifting ||= distance(same) > SLACK;
      Object.assign(last, { top: same.top, bottom: same.bottom });
      this.#setback = 0;
      return drawn.indexOf(same) + 1;
    }
    // Some lists draw only placeholders while they are being scrolled.
    const nearest = drawn.indexOf(drawn.toSorted((a, b) => distance(a) - distance(b))[0] as DrawnRow);
    const [above, there, below] = [drawn[nearest - 1], drawn[nearest], drawn[nearest + 1]];
    if (!isStill || !there || this.#isUnfinished(there, above, below)) return -1;
    if (this.#pace === Pace.rest && !this.#isShifting && !this.#hasWaited('doubt')) return -1;
    const level = distance(there) <= SLACK ? nearest : -1;
    const follows = drawn.findIndex(({ text }) => text === this.rows.at(-2)?.text) + 1;
    const changed = this.#isShifting || level < 0 ? (follows < drawn.length && follows) || -1 : level;
    // It has changed since, so it is read again.
    if (changed >= 0) this.rows.pop();
    else this.#lookBack(drawn, last);
    return changed;
  }

  /** The last row that was kept is not where it was. Going on without it could skip rows, so it is looked for. */
  #lookBack(drawn: DrawnRow[], last: Place): void {
    const screen = screenOf(this.list);
    const [first, final] = [drawn[0], drawn.at(-1)];
    if (!first || !final) return;
    this.#isShifting ||= first.top <= last.top && final.bottom > last.top;
    const fellShort = this.rows.slice(-drawn.length * 3).some(({ text }) => text === final.text);
    this.#setback = Math.min(this.#triedSetback + screen * (fellShort ? -0.4 : 0.5), screen * MOST_SETBACK);
  }

  #learnFrom(drawn: DrawnRow[]): void {
    const doubted = this.#doubted;
    const now = doubted && drawn.find((row) => isLevel(row, doubted));
    if (!now || now.text === doubted.text) return;
    this.#placeholders.add(doubted.text);
    this.#doubted = undefined;
  }

  #isLoading(row: DrawnRow | undefined): boolean {
    if (!row) return false;
    const isMarked = (part: Element): boolean =>
      part.matches(LOADING_MARKS) || (!/\p{L}/u.test(row.text) && part.querySelector(LOADING_MARKS) !== null);
    return (
      (row.text !== '' && this.#placeholders.has(row.text)) || LOADING_WORDS.test(row.text) || row.parts.some(isMarked)
    );
  }

  /** Placeholders say what they are, or are blank, or all read the same. Only waiting tells the last two from rows. */
  #isUnfinished(row: DrawnRow, above: DrawnRow | undefined, below: DrawnRow | undefined): boolean {
    if (this.#isLoading(row)) return !below || this.#isLoading(below) || !this.#hasWaited('doubt');
    const isDoubtful = !row.parts.some(isFilled) || row.text === below?.text || row.text === above?.text;
    if (!isDoubtful || this.#genuine.has(row.text) || this.#genuine.size >= MOST_VAIN_DOUBTS) return false;
    if (this.#doubted?.text !== row.text || !this.#hasWaited('doubt')) {
      this.#doubted = row;
      return true;
    }
    this.#genuine.add(row.text);
    this.#doubted = undefined;
    return false;
  }

  #hasWaited(kind: keyof typeof PATIENCE_MS): boolean {
    return this.#stuckSince !== undefined && performance.now() - this.#stuckSince >= PATIENCE_MS[kind];
  }

  /** With no new row on a page at rest: whether that was the last, or it is no use waiting. */
  #isOver(): boolean {
    const { list } = this;
    const drawn = this.drawn();
    const reached = this.rows.at(-1)?.bottom ?? 0;
    const pending = drawn.filter(({ top }) => top >= reached - 1);
    const [room, view] = [roomOf(list), viewOf(list.pane, list.to)];
    const left = heightOf(room) - reached - heightOfOthers(list, drawn);
    const isEndInView = room.bottom <= view.bottom + pitchOf(this.rows);
    this.#isWhole = pending.length === 0 && isEndInView && left < pitchOf(this.rows) * 0.9;
    if (this.#isWhole) return true;
    if (!this.#hasWaited(pending.length > 0 || this.#placeholders.size > 0 ? 'loading' : 'empty')) return false;
    // A person who scrolled there would see the same empty room. That does not hold where only a script can scroll.
    const canScroll =
      !!list.to || list.pane === document.scrollingElement || getComputedStyle(list.pane).overflowY !== 'hidden';
    const drewNoMore = this.rows.length <= this.#before.rows && !list.extent.closest('[aria-rowcount]');
    this.#isWhole = pending.length === 0 && canScroll && (drewNoMore || (isEndInView && left < heightOf(view) / 4));
    if (this.#isWhole && drewNoMore) noteWhole(list);
    return true;
  }
}

export function isLevel(one: Stretch, other: Stretch): boolean {
  return Math.abs(one.top - other.top) < Math.min(heightOf(one), heightOf(other)) / 2;
}
