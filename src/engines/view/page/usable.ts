import { Use } from '../../chromium/watch-events.ts';
import { givenName, isActionIcon, isPainted, isPointerIcon } from '../../meaning/icons.ts';
import { roleOf, sliderPlaceOf } from './controls.ts';
import { deepParent, eachChild } from './deep.ts';
import { isField } from './fields.ts';
import { type Layout, presenceOf } from './layout.ts';
import { isWordless, markupOf, styleOf } from './meaning.ts';
import { perTask } from './per-task.ts';
import { isAlike, ROW, wordsOf } from './records.ts';
import { handledElements } from './watched.ts';
import { FOCUS, useInMarkup } from './wiring.ts';

const ACTIVE_CURSORS = new Set(['pointer', 'grab', 'move', 'text']);
/** They hold what is used, whatever listens to them. */
const REGION = 'html, body, main, form, dialog, pre, [role$=dialog], [role=main], [role=tabpanel], [role=region]';
/** They may list what is used. */
const GROUP = '[role=tablist], [role=toolbar], [role=menubar], [role=tree], [role=list], [role=grid]';
const DIVIDER = 'hr, [role=separator], [role=presentation][aria-disabled=true]';
const CELL = 'td, th, [role$=cell]';
const PICTURE = 'img, canvas, svg, video';
/** Roles whose content is one name. */
const PRESSED_WHOLE = /^(?:link|button|checkbox|radio|switch|option|menuitem)$/;
const LONGEST_LABEL = 60;
const LONGEST_CONTROL = 120;
const MOST_PARTS = 150;
const LARGEST_ICON = 48;
const TALLEST_BAR = 80;
const SMALLEST = 3;
const WIDEST_SPLITTER = 10;

/** The control that an element is in. */
export interface Enclosing {
  element: Element;
  role: string;
}

/** Asked once for all the rows that are read at one scroll position. */
const handlersIn = perTask((part: Element | undefined) => {
  const uses = handledElements(part);
  const holders = new Set<Element>();
  for (const element of uses.keys()) {
    for (let outer = deepParent(element); outer && !holders.has(outer); outer = deepParent(outer)) holders.add(outer);
  }
  return { uses, holders };
});

/** The children of an element that is nothing but a list of them. */
function itemsOf(element: Element): Element[] {
  const [first, second] = [element.firstElementChild, element.firstElementChild?.nextElementSibling];
  if (!first || !second) return [];
  const items = [...element.children];
  const hasOwnText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== '');
  const { width, height } = element.getBoundingClientRect();
  if (hasOwnText || Math.max(width, height) <= LARGEST_ICON || first.matches('td, th')) return [];
  if (items.every((item) => item.matches(ROW))) return items;
  // The marks of a chart are not a list.
  if (items.length > MOST_PARTS && wordsOf(first) === '') return [];
  const isTold = first.classList.length > 0 || Object.keys((first as HTMLElement).dataset ?? {}).length > 0;
  return (isTold || items.length > 3) && items.every((item) => isAlike(first, item)) ? items : [];
}

/** Whether an element without words shows anything. */
function isDrawn(element: Element): boolean {
  if (element.firstChild || element.shadowRoot || element instanceof SVGElement || element.matches(`${PICTURE}, td`))
    return true;
  return [null, '::before', '::after'].some((side) => {
    const style = getComputedStyle(element, side);
    if (!/^(?:none|normal)$/.test(style.content)) return true;
    return side === null && (isPainted(styleOf(style)) || style.borderWidth !== '0px');
  });
}

/** Whether an element only sets things apart, or changes the size of a pane that a snapshot shows whole anyway. */
function isDivider(element: Element): boolean {
  if (element.matches(DIVIDER) || element.querySelector(DIVIDER)) return true;
  if (element instanceof SVGElement) return false;
  const { width, height } = element.getBoundingClientRect();
  const isStrip = Math.min(width, height) <= WIDEST_SPLITTER && Math.max(width, height) > innerHeight / 2;
  return isStrip || getComputedStyle(element).cursor.endsWith('-resize');
}

/** Decides which elements are controls although their markup gives them no role. */
export class Usables {
  readonly #uses: Map<Element, number>;
  readonly #holders: Set<Element>;
  /** The items of the lists that listen for them. */
  readonly #items = new Set<Element>();

  /** @param part All that will be asked about, if that is less than the document. */
  constructor(part?: Element) {
    ({ uses: this.#uses, holders: this.#holders } = handlersIn(part));
  }

  /** Whether something inside an element has a handler. */
  holdsHandlers(element: Element): boolean {
    return this.#holders.has(element);
  }

  /** The role of an element that is named by its content, if it can be used. Ask in the order of the page. */
  roleOf(
    element: Element,
    layout: Layout,
    parent: Layout | undefined,
    around: Enclosing | undefined,
  ): string | undefined {
    const declared = roleOf(element);
    if (declared) return declared;
    const use = (this.#uses.get(element) ?? 0) | (layout.mayBeWired ? useInMarkup(element) : 0);
    if ((use !== 0 || layout.needsMeasuring) && this.#isHandle(element, use)) return 'slider';
    const invitesClick = layout.cursor !== parent?.cursor && ACTIVE_CURSORS.has(layout.cursor);
    const isUsable = around
      ? this.#standsOut(element, use, invitesClick, around)
      : this.#isUsable(element, use, invitesClick);
    return isUsable ? 'clickable' : undefined;
  }

  #isHandle(element: Element, use: number): boolean {
    const isDragged = use & (FOCUS | Use.press) || (this.#uses.get(element.parentElement as Element) ?? 0) & Use.press;
    return isDragged !== 0 && sliderPlaceOf(element) !== undefined;
  }

  #useOf(element: Element): number {
    return (this.#uses.get(element) ?? 0) | (element.hasAttributes() ? useInMarkup(element) : 0);
  }

  #isUsable(element: Element, use: number, invitesClick: boolean): boolean {
    if (this.#items.has(element) && !invitesClick && use === 0) return this.#hasRoom(element) && this.#isLeaf(element);
    if ((use === 0 && !invitesClick) || element.matches(invitesClick ? 'html, body' : REGION)) return false;
    const isRecord = this.#isRecord(element, use, invitesClick);
    const items = !isRecord && use & (Use.click | Use.press) ? itemsOf(element) : [];
    for (const item of items) this.#items.add(item);
    if (items.length > 0) return false;
    if (invitesClick) return use !== 0 || !this.#labelsShape(element);
    const { length } = wordsOf(element);
    if (!this.#hasRoom(element) || element.matches(GROUP) || (length === 0 && isDivider(element))) return false;
    // All that a hover brings up is the tooltip, which is read without it.
    if (use === Use.hover && givenName(markupOf(element))) return false;
    if ((use & ~(FOCUS | Use.hover)) === 0) {
      const isPane = element.scrollHeight > element.clientHeight + LARGEST_ICON || element.matches('tr, td, th, code');
      return length <= LONGEST_LABEL && !isPane && this.#isLeaf(element);
    }
    // Panels stand side by side as cards do, but hold lists and forms.
    if (isRecord && (element.matches(ROW) || !element.querySelector('ul, table, form'))) return true;
    // A chip or a title bar with a button in it, as against a panel that hears the clicks on its buttons.
    const isBar =
      length <= LONGEST_CONTROL &&
      !element.querySelector('li, tr') &&
      element.getBoundingClientRect().height <= TALLEST_BAR;
    return (isBar && (use & Use.click) !== 0 && length > 0) || this.#isLeaf(element);
  }

  /** Whether something inside a control does something else than that control. */
  #standsOut(element: Element, use: number, invitesClick: boolean, { element: outer, role }: Enclosing): boolean {
    if (invitesClick && role === 'clickable' && !ACTIVE_CURSORS.has(getComputedStyle(outer).cursor))
      return this.#isUsable(element, use, true);
    const isWhole = PRESSED_WHOLE.test(role) || role === 'label';
    if ((use & (isWhole ? Use.click : Use.click | Use.press | Use.menu)) === 0) {
      // A row's handler can ask what was clicked, which nothing shows but the icon itself.
      if (isWhole || !isWordless(element) || wordsOf(outer) === '') return false;
      return isActionIcon([element, ...element.querySelectorAll('use')].map(markupOf)) && this.#hasRoom(element);
    }
    const words = wordsOf(element);
    const opens = role !== 'treeitem' && outer.matches('[aria-expanded], [aria-haspopup]');
    if (words === '' && opens && isPointerIcon(markupOf(element))) return false;
    // Where every cell takes the click, it is the row's.
    const cells = element.matches(CELL) ? [...(element.parentElement?.children ?? [])] : [];
    if (cells.length > 1 && cells.every((cell) => this.#useOf(cell) & use)) return false;
    const isAllOfIt = words === wordsOf(outer) && (words !== '' || role !== 'clickable' || outer.childElementCount < 2);
    return !isAllOfIt && this.#isUsable(element, use, false);
  }

  /** Whether an element is the text or the group of a shape that has the handlers, and is named with that text. */
  #labelsShape(element: Element): boolean {
    const hasShape = (group: Element | null): boolean =>
      group?.localName === 'g' &&
      [...group.children].some((shape) => shape instanceof SVGGeometryElement && this.#uses.has(shape));
    return element instanceof SVGElement && wordsOf(element) !== '' && [element, element.parentElement].some(hasShape);
  }

  /** A row, or one of several cards that each take the pointer. */
  #isRecord(element: Element, use: number, invitesClick: boolean): boolean {
    const isSuch = (other: Element | null): boolean =>
      isAlike(element, other) && (invitesClick || (this.#useOf(other) & use & (Use.click | Use.menu)) !== 0);
    return element.matches(ROW) || isSuch(element.nextElementSibling) || isSuch(element.previousElementSibling);
  }

  /** Whether it can be aimed at, and is no backdrop and no large part of the page. */
  #hasRoom(element: Element): boolean {
    const { width, height } = element.getBoundingClientRect();
    // A wire has no height, but its stroke has.
    const size = element instanceof SVGElement ? Math.max(width, height) : Math.min(width, height);
    if (size < SMALLEST || getComputedStyle(element).pointerEvents === 'none') return false;
    if (element.matches(PICTURE)) return true;
    const isLarge = height > innerHeight / 2 && width > innerWidth / 5;
    return !isLarge && (wordsOf(element) !== '' || isDrawn(element));
  }

  /** Whether an element is small and shows no control. */
  #isLeaf(element: Element): boolean {
    const { cursor } = getComputedStyle(element);
    let [parts, isLeaf] = [0, true];
    const search = (node: Node): void => {
      if (!isLeaf || !(node instanceof Element) || presenceOf(node) === 'hidden') return;
      const own = getComputedStyle(node).cursor;
      isLeaf =
        ++parts <= MOST_PARTS &&
        !(roleOf(node) || isField(node) || node.matches('iframe, table')) &&
        (this.#useOf(node) & ~Use.hover) === 0 &&
        !this.#isHandle(node, 0) &&
        (own === cursor || !ACTIVE_CURSORS.has(own));
      eachChild(node, search);
    };
    eachChild(element, search);
    return isLeaf;
  }
}
