import { isOffPage, isRendered } from './visible.ts';

/** What an element's style means for reading it. */
export interface Layout {
  flow: 'inline' | 'box' | 'block';
  /** Its children stand side by side, although each is styled as a block. */
  isRow: boolean;
  cursor: string;
  keepsLines: boolean;
  hasTinyText: boolean;
  /** It is positioned or clips its content, so only its box tells whether it can be seen. */
  needsMeasuring: boolean;
  /** Layouts of children by tag and class, where elements that agree in those are taken to agree in style. */
  children?: Map<string, Layout>;
}

/** `invisible`: its own text cannot be seen, but a descendant may be. */
export type Presence = 'shown' | 'invisible' | 'hidden';

const NEVER_READ = new Set(['script', 'style', 'noscript', 'template', 'head', 'defs', 'symbol', 'datalist']);
const TEXT_IS_FALLBACK = new Set(['canvas', 'video', 'audio']);
const WITH_OPACITY = { visibilityProperty: true, opacityProperty: true };

function computeLayout(element: Element): Layout {
  const style = getComputedStyle(element);
  const { display, position } = style;
  const isBox =
    display.startsWith('inline-') ||
    display === 'table-cell' ||
    style.float !== 'none' ||
    element instanceof SVGElement;
  return {
    flow: display === 'inline' || display === 'contents' || display === 'ruby' ? 'inline' : isBox ? 'box' : 'block',
    isRow: display.endsWith('flex') && style.flexDirection.startsWith('row'),
    cursor: style.cursor,
    keepsLines: /^(?:pre|break)/.test(style.whiteSpace),
    hasTinyText: Number.parseFloat(style.fontSize) < 2,
    needsMeasuring:
      position === 'absolute' ||
      position === 'fixed' ||
      (display !== 'inline' && display !== 'contents' && style.overflow !== 'visible'),
  };
}

/** Reading styles is most of the cost of a large table, so inside a table body each kind of element is read once. */
export function layoutOf(element: Element, parent: Layout | undefined): Layout {
  const known = parent?.children;
  if (!known || element.hasAttribute('style')) {
    const layout = computeLayout(element);
    if (known || element.localName === 'tbody') layout.children = new Map();
    return layout;
  }
  const { localName } = element;
  const kind = element.hasAttributes()
    ? `${localName}.${element.getAttribute('class')}.${element.getAttributeNames()}`
    : localName;
  let layout = known.get(kind);
  if (!layout) {
    layout = { ...computeLayout(element), children: new Map() };
    known.set(kind, layout);
  }
  return layout;
}

/** Sites draw their own checkboxes and pickers under a transparent real one. */
function isTransparentControl(element: Element): boolean {
  return element.matches('select, input:is([type=checkbox], [type=radio], [type=file], [type=range])');
}

/** Whether styles let an element be seen. Ask only about the children of an element that is not hidden. */
export function presenceOf(element: Element): Presence {
  if (element.checkVisibility(WITH_OPACITY)) return NEVER_READ.has(element.localName) ? 'hidden' : 'shown';
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !element.checkVisibility()) return 'hidden';
  const isFadingIn = (): boolean => element.getAnimations().some((animation) => animation.playState === 'running');
  if (style.opacity === '0' && !isTransparentControl(element) && !isFadingIn()) return 'hidden';
  return style.visibility === 'visible' ? 'shown' : 'invisible';
}

/** Whether an element is clipped to nothing or parked off the page. Nothing is written, so layout runs once. */
export function isOutOfSight(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  if (box.width <= 1 && style.overflowX !== 'visible') return true;
  if (box.height <= 1 && style.overflowY !== 'visible') return !element.getAnimations().length;
  if (style.clip === 'rect(0px, 0px, 0px, 0px)') return true;
  return box.width > 0 && isOffPage(box) && !isScrolledAway(element);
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
