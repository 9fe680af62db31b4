import { isEffaced } from '../../meaning/effects.ts';
import { type Drawing, drawingOf } from '../../meaning/emphasis.ts';
import { flowOf, isRow, type Placement, type Style } from '../../meaning/markup.ts';
import { tableRoleOf } from '../../meaning/notation.ts';
import { mayRemark, mayRemarkOnTag } from '../../meaning/remarks.ts';
import { isMonospace, type Spacing, spacingOf } from '../../meaning/white-space.ts';
import { deepClosest, deepParent, eachChild } from './deep.ts';
import { markupOf, styleOf } from './meaning.ts';
import { isUsedThoughTransparent } from './transparent.ts';
import { isOffPage, isRendered } from './visible.ts';
import { mayWire } from './wiring.ts';

/** What an element's style means for reading it. */
export interface Layout {
  flow: Placement;
  /** Its children stand side by side, although each is styled as a block. */
  isRow: boolean;
  tableRole: string | undefined;
  /** Its attributes or its class could give it a state, a whole value or a gauge. */
  mayRemark: boolean;
  /** Its attributes could give it a handler or the focus. */
  mayBeWired: boolean;
  /** A style sheet may write text for it, once that has been asked. */
  mayWrite?: boolean;
  cursor: string;
  spacing: Spacing;
  /** It keeps its white space, in a font for code. */
  isCode: boolean;
  drawing: Drawing | undefined;
  fontSize: number;
  /** Its own text is too small to see, or is pushed out of its box. */
  hidesText: boolean;
  /** It is positioned or clips its content, so only its box tells whether it can be seen. */
  needsMeasuring: boolean;
  /** Layouts of children by `kindOf`, where elements of one kind are taken to agree in style. */
  children?: Map<string, Layout>;
}

/** `invisible`: its own text cannot be seen, but a descendant may be. */
export type Presence = 'shown' | 'invisible' | 'hidden';

const NEVER_READ = new Set(['script', 'style', 'noscript', 'template', 'head', 'defs', 'symbol', 'datalist']);
const TEXT_IS_FALLBACK = new Set(['canvas', 'video', 'audio', 'progress', 'meter']);
const WITH_OPACITY = { visibilityProperty: true, opacityProperty: true };

function computeLayout(element: Element, parent: Layout | undefined): Layout {
  const computed = getComputedStyle(element);
  const style = styleOf(computed);
  const { display, position } = computed;
  const flow = flowOf(style);
  const isSetOff = flow === 'inline' && computed.marginLeft + computed.marginRight !== '0px0px';
  const spacing = spacingOf(style) ?? 'collapsed';
  const markup = markupOf(element);
  const attributes = element.getAttributeNames();
  const fontSize = Number.parseFloat(computed.fontSize);
  const asWritten: Style = (property) => {
    if (property === 'font-size') return fontSize < (parent?.fontSize ?? 0) ? 'smaller' : '';
    return property === 'top' && position !== 'relative' ? '' : style(property);
  };
  return {
    flow: element instanceof MathMLElement ? 'inline' : isSetOff || element instanceof SVGElement ? 'box' : flow,
    tableRole:
      element instanceof HTMLDivElement || element instanceof HTMLSpanElement ? tableRoleOf(display) : undefined,
    isRow: isRow(style),
    mayRemark: mayRemarkOnTag(markup) || attributes.some(mayRemark),
    mayBeWired: attributes.some(mayWire),
    cursor: computed.cursor,
    spacing,
    isCode: spacing === 'kept' && (isMonospace(style) || element.localName === 'code'),
    drawing: drawingOf(markup, asWritten),
    fontSize,
    hidesText: fontSize < 2 || Number.parseFloat(computed.textIndent) < -900,
    needsMeasuring:
      position === 'absolute' ||
      position === 'fixed' ||
      (element.hasAttributes() && isEffaced(style)) ||
      (display !== 'inline' && display !== 'contents' && computed.overflow !== 'visible'),
  };
}

/** What a style sheet can tell an element by: its tag, its column, its classes, and the words in its other attributes. */
function kindOf(element: Element): string {
  let kind = element.localName + ((element as HTMLTableCellElement).cellIndex ?? '');
  if (!element.hasAttributes()) return kind;
  for (const name of element.getAttributeNames()) {
    const value = name === 'href' ? '' : (element.getAttribute(name) ?? '');
    kind += ` ${name}=${name === 'class' || name === 'style' || /^(?:\D*|\d)$/.test(value) ? value : ''}`;
  }
  return kind;
}

/** Reading styles is most of the cost of a large table, so inside a table body each kind of element is read once. */
export function layoutOf(element: Element, parent: Layout | undefined): Layout {
  const known = parent?.children;
  if (!known) {
    const layout = computeLayout(element, parent);
    if (element.localName === 'tbody') layout.children = new Map();
    return layout;
  }
  const kind = kindOf(element);
  let layout = known.get(kind);
  if (!layout) {
    layout = { ...computeLayout(element, parent), children: new Map() };
    known.set(kind, layout);
  }
  return layout;
}

/** Whether styles let an element be seen. Ask only about the children of an element that is not hidden. */
export function presenceOf(element: Element): Presence {
  if (element.checkVisibility(WITH_OPACITY)) {
    const { localName } = element;
    // Chromium keeps a box for a group that is not displayed, since other shapes may refer to its content.
    const isUndisplayed = localName === 'g' && getComputedStyle(element).display === 'none';
    return isUndisplayed || NEVER_READ.has(localName) ? 'hidden' : 'shown';
  }
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !element.checkVisibility()) return 'hidden';
  const isFadingIn = (): boolean => element.getAnimations().some((animation) => animation.playState === 'running');
  if (style.opacity === '0' && !isFadingIn() && !isUsedThoughTransparent(element)) return 'hidden';
  return style.visibility === 'visible' ? 'shown' : 'invisible';
}

/** Whether an element is clipped to nothing or parked off the page. Nothing is written, so layout runs once. */
export function isOutOfSight(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const isStill = (): boolean => element.getAnimations().length === 0;
  if (box.width <= 1 && style.overflowX !== 'visible') return true;
  if (box.height <= 1 && style.overflowY !== 'visible') return isStill();
  if (isEffaced(styleOf(style)) && !element.matches('[hidden=until-found]')) return isStill();
  if (box.width === 0) return false;
  const isOffScreen = box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  if (isOffScreen && isPinned(element, box)) return isStill();
  return isOffPage(box) && !isScrolledAway(element);
}

/** Whether no scrolling moves an element, as with a drawer and whatever is in it. */
function isPinned(element: Element, box: DOMRect): boolean {
  let panel = element;
  while (panel instanceof HTMLElement && panel.offsetParent) panel = panel.offsetParent;
  if (getComputedStyle(panel).position !== 'fixed') return false;
  if (panel === element) return true;
  const isBeside = box.right <= 0 || box.left >= innerWidth;
  // A script may do the scrolling of a panel that fills the window.
  if (!isBeside && panel.clientHeight >= innerHeight / 2) return false;
  const scrolls = (pane: Element): boolean =>
    getComputedStyle(pane).overflow !== 'visible' &&
    (isBeside
      ? pane.scrollWidth > pane.clientWidth && getComputedStyle(pane).overflowX !== 'hidden'
      : pane.scrollHeight > pane.clientHeight);
  const pane = deepClosest(deepParent(element), (outer) => outer === panel || scrolls(outer));
  return pane === panel && !scrolls(panel);
}

/** What shows of an element that `isOutOfSight`: the parts that are placed by something outside it, or come back. */
export function escapedFrom(element: Element): Element[] {
  if (isEffaced(styleOf(getComputedStyle(element)))) return [];
  const escaped: Element[] = [];
  const search = (inner: Node): void => {
    if (!(inner instanceof HTMLElement) || presenceOf(inner) === 'hidden') return;
    const { position } = getComputedStyle(inner);
    const isFree = (position === 'fixed' || position === 'absolute') && !element.contains(inner.offsetParent);
    if (isFree && !isOutOfSight(inner)) escaped.push(inner);
    else eachChild(inner, search);
  };
  eachChild(element, search);
  return escaped;
}

function isScrolledAway(element: Element): boolean {
  const { parentElement: parent } = element;
  if (!parent || parent === document.scrollingElement) return false;
  return parent.scrollTop !== 0 || parent.scrollLeft !== 0 || isScrolledAway(parent);
}

/** Whether an element has a place on the page where it can be clicked. */
export function takesRoom(element: Element): boolean {
  return isRendered(element) && element.getClientRects().length > 0 && !isOutOfSight(element);
}

/** Whether the text nodes directly inside an element are left undrawn. */
export function hidesOwnText(element: Element): boolean {
  const { localName } = element;
  if (localName === 'details') return !element.hasAttribute('open');
  return TEXT_IS_FALLBACK.has(localName) || element.getAttribute('hidden') === 'until-found';
}
