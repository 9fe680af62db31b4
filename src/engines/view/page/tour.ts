import type { Item, ListCount, Progress, Unread } from '../outline.ts';
import { arrangeLine, arrangeList, joinNumberedRows } from './arrange.ts';
import { isCodeEditor } from './code-editors.ts';
import { deepClosest, deepParent } from './deep.ts';
import { layoutOf } from './layout.ts';
import { LazyContent } from './lazy.ts';
import { countOf, statedCounts } from './list-counts.ts';
import { type List, listsIn, panesAmong } from './lists.ts';
import { painted } from './pointer.ts';
import { noteHolders } from './row-places.ts';
import { scrollBy } from './scrolling.ts';
import { type Html, serialiseRow } from './serialise.ts';
import { sidewaysLists } from './sideways.ts';
import { Survey } from './survey.ts';
import { type DrawnRow, Sweep } from './sweep.ts';
import { captureRow, showRow } from './swept-refs.ts';

/** Scrolling would close it. */
const OPEN_POPUP = ':modal, [aria-modal=true], :is([aria-haspopup], [role=combobox])[aria-expanded=true]';

/** Going through all that a document shows only as it is scrolled, with its rows kept in one form. */
export class Tour<Form> {
  readonly #capture: (row: DrawnRow, sweep: Sweep<Form>) => Form;
  readonly #lazy = new LazyContent();
  readonly #sweeps: Sweep<Form>[] = [];
  readonly #positions = new Map<Element, { top: number; left: number }>();
  #lists: List[] = [];
  #panes: Element[] = [];

  constructor(capture: (row: DrawnRow, sweep: Sweep<Form>) => Form) {
    this.#capture = capture;
  }

  /** The rows that were kept, in the order in which the lists were swept. */
  get rows(): Form[] {
    return this.#sweeps.flatMap(({ rows }) => rows.map(({ form }) => form));
  }

  /**
   * Runs a pass over the document, and once more if it has lists whose rows must be put in order.
   *
   * @param isWhole All of the page is wanted, so it also looks for what loads on scrolling.
   */
  read<Value>(pass: (survey: Survey<Form>) => Value, isWhole: boolean): Value & Unread {
    const survey = new Survey<Form>();
    let value = this.#lazy.whileRevealed(() => pass(survey));
    this.#panes = panesAmong(survey.panes);
    const swept = this.#sweeps.filter(({ rows }) => rows.length > 0);
    const isSwept = ({ extent }: List): boolean => this.#sweeps.some(({ list }) => list.extent === extent);
    const upright = listsIn(this.#panes).filter(({ extent }) => !deepClosest(extent, isCodeEditor));
    // What runs sideways in a grid is its columns.
    const isOfGrid = ({ pane }: List): boolean =>
      upright.some((list) => list.pane === pane || list.holders.some((holder) => holder.contains(pane)));
    const sideways = sidewaysLists(survey.panes).filter((list) => !isOfGrid(list));
    this.#lists = [...upright, ...sideways].filter((list) => !isSwept(list));
    const all = [...swept.map(({ list }) => list), ...this.#lists];
    noteHolders(all);

    const again = new Survey<Form>();
    for (const grid of document.querySelectorAll('[aria-rowcount]')) joinNumberedRows(again, grid);
    for (const list of this.#lists) arrangeList(again, list);
    for (const { list, rows } of swept) {
      const forms = rows.map(({ form }) => form);
      arrangeList(again, list.holders.length > 0 ? list : { ...list, holders: [list.extent] }, forms);
    }
    if (again.arranged.size > 0) value = this.#lazy.whileRevealed(() => pass(again));

    const lists = [...this.#sweeps.map(({ count }) => count), ...this.#lists.map(countOfUnswept), ...statedCounts(all)];
    const feeds = this.#panes.filter(
      (pane) => !all.some((list) => list.pane === pane && pane !== document.scrollingElement),
    );
    const isLazy = isWhole && feeds.length > 0 && !hasOpenPopup() && this.#lazy.plan(feeds, survey.unseen);
    return { ...value, lists, isLazy, canSweep: this.#lists.some(canSweep) };
  }

  /** See `LazyContent.round`. */
  async loadMore(): Promise<{ hasMoved: boolean; hasBrought: boolean }> {
    this.#begin();
    const hasMoved = await this.#lazy.round();
    return { hasMoved, hasBrought: this.#lazy.hasBrought };
  }

  /** Starts on the next list that the last pass found, if there is one. */
  nextList(): boolean {
    const list = this.#lists.find(canSweep);
    if (!list) return false;
    this.#begin();
    this.#lists = this.#lists.filter((other) => other !== list);
    this.#sweeps.push(new Sweep(list, this.#capture));
    return true;
  }

  async advance(isRested: boolean, mostRows: number): Promise<Progress> {
    return (await this.#sweeps.at(-1)?.advance(isRested, mostRows)) ?? 'done';
  }

  /** Puts everything back where it was. */
  async goBack(isAwaited: boolean): Promise<void> {
    this.#lazy.stop();
    for (const [pane, { top, left }] of this.#positions) {
      scrollBy(pane, top - pane.scrollTop);
      scrollBy(pane, left - pane.scrollLeft, 'right');
    }
    if (isAwaited) await painted();
  }

  /** Scrolls to one of `rows`. */
  async show(place: number): Promise<void> {
    const found = this.#sweeps.flatMap((sweep) => sweep.rows.map((row) => ({ sweep, row })))[place];
    const drawn = found && (await showRow(found.sweep, found.row));
    drawn?.parts[0]?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  }

  #begin(): void {
    for (const pane of [...this.#panes, ...this.#lists.map((list) => list.pane)])
      if (!this.#positions.has(pane)) this.#positions.set(pane, { top: pane.scrollTop, left: pane.scrollLeft });
  }
}

function hasOpenPopup(): boolean {
  return [...document.querySelectorAll(OPEN_POPUP)].some((popup) =>
    popup.checkVisibility({ visibilityProperty: true }),
  );
}

/** An editor's text is the value of a field, and has no rows to keep. */
function canSweep({ holders }: List): boolean {
  return !holders.some((holder) => (holder as HTMLElement).isContentEditable);
}

function countOfUnswept(list: List): ListCount {
  return canSweep(list) ? countOf(list) : { ...countOf(list), isEditor: true };
}

export function outlineTour(): Tour<Item[]> {
  return new Tour(captureRow);
}

export function htmlTour(): Tour<Html> {
  return new Tour((row) => {
    const survey = new Survey<Html>();
    const parts = arrangeLine(survey, row);
    const holder = parts[0] && deepParent(parts[0]);
    return holder ? serialiseRow(parts, survey, layoutOf(holder, undefined)) : [];
  });
}
