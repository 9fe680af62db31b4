import type { Point } from '../../chromium/frame.ts';
import type { Obstacle } from '../traits.ts';
import { editorOrSelf, isCodeEditor } from './code-editors.ts';
import { isChecked, isDisabled } from './controls.ts';
import { deepActiveElement, deepClosest, deepElementAt, deepParent } from './deep.ts';
import { textOfField } from './field-text.ts';
import { takesRoom } from './layout.ts';
import { piecesOf } from './names.ts';

const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
/** Where in a box to try, as fractions of its size. A badge or a nested link may sit on the middle. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.02, 0.1],
] as const;
const OWN_CONTROL = 'a[href], button, input, select, textarea, summary, [role=button], [role=checkbox]';

let expected: { element: Element; missed?: boolean } | undefined;
let pressed: Element | undefined;

/** The page may move between aiming and pressing. A press that lands on something else is swallowed whole. */
function checkPress(event: Event): void {
  if (!expected || !event.isTrusted) return;
  const { clientX: x, clientY: y } = event as MouseEvent;
  if (event.type === 'pointerdown')
    expected.missed ??= expected.element.matches('iframe, frame') || !hits(expected.element, { x, y });
  if (!expected.missed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Watches the next press, which is meant for this element. */
export function expectPress(element: Element): void {
  expected = { element };
  pressed = element;
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
}

export type PressOutcome = 'missed' | 'landed' | 'in text';

/** Stops watching, and tells whether the press was swallowed, or has put a caret into a text. */
export function endPress(): PressOutcome {
  const { missed, element } = expected ?? {};
  expected = undefined;
  if (missed) return 'missed';
  const active = deepActiveElement();
  const field = active && editorOrSelf(active);
  const isPressed = field && element && (element.contains(field) || field.contains(element));
  return isPressed && (isCodeEditor(field) || textOfField(field)?.read()) ? 'in text' : 'landed';
}

/** A page that draws its form anew puts another box in the place of the one that was clicked. */
function successorOf(box: Element): Element | undefined {
  const identity = (each: Element): string =>
    ['id', 'name', 'value', 'aria-label'].map((key) => each.getAttribute(key)).join();
  const twins = [...document.getElementsByTagName(box.localName)].filter((each) => identity(each) === identity(box));
  return twins.length === 1 && /[^,]/.test(identity(box)) ? twins[0] : undefined;
}

/** Whether the box that was last pressed is checked. Nothing if it is gone. */
export function isPressedChecked(): boolean | undefined {
  const box = pressed && (pressed.isConnected ? pressed : successorOf(pressed));
  return box && isChecked(box);
}

function hits(element: Element, { x, y }: Point): boolean {
  const isTarget = (each: Element): boolean => each === element || (each as HTMLLabelElement).control === element;
  const isWrapper = (each: Element): boolean =>
    (element.matches(OWN_CONTROL) || /\S/.test(each.textContent)) &&
    each.textContent.trim() === element.textContent.trim() &&
    element.contains(each) &&
    !each.matches('input');
  const reached = deepClosest(
    deepElementAt(x, y),
    (each) => isTarget(each) || (each.matches(OWN_CONTROL) && !isWrapper(each)),
  );
  return reached !== null && isTarget(reached);
}

function spotsOf(element: Element): Point[] {
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...element.getClientRects(), ...range.getClientRects()].slice(0, 8).flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    return width > 0 && height > 0 ? SPOTS.map(([x, y]) => ({ x: left + width * x, y: top + height * y })) : [];
  });
}

function coverAt(point: Point | undefined, covered: Element): Obstacle {
  const top = point && deepElementAt(point.x, point.y);
  if (!top || top.contains(covered)) return { problem: 'hidden' };
  const layer = deepClosest(top, (each) => !each.contains(covered) && getComputedStyle(each).position === 'fixed');
  const own = piecesOf(layer ?? top);
  // A backdrop says nothing itself, and its dialog is often beside it.
  const dialog = [...document.querySelectorAll('dialog, [role$=dialog]')].find(takesRoom);
  return {
    problem: 'covered',
    cover: dialog && !own.join('').trim() ? piecesOf(dialog) : own,
    isOverlay: layer !== null,
  };
}

/** What a person would click for an element: itself, or its label where the site draws its own checkbox. */
export function surfacesOf(element: Element): Element[] {
  const labels = element.matches('input') ? ((element as HTMLInputElement).labels ?? []) : [];
  return [element, ...labels].filter((each) => takesRoom(each) || getComputedStyle(each).display === 'contents');
}

/** A point of the viewport where a click reaches the element as things stand. */
export function aimInView(element: Element): Point | undefined {
  return surfacesOf(element)
    .flatMap(spotsOf)
    .find((spot) => hits(element, spot));
}

function isOn(element: Element, { x, y }: Point): boolean {
  return deepClosest(deepElementAt(x, y), (each) => each === element) !== null;
}

/** For all but a click it does no harm if the pointer is on a control inside the element. */
export function aimAtAnyPart(element: Element): Point | undefined {
  return aimInView(element) ?? spotsOf(element).find((spot) => isOn(element, spot));
}

/** A point on what a hidden element would appear under: the nearest thing around it that shows, or the title in that. */
export function aimAround(hidden: Element): Point | undefined {
  const holder = deepParent(hidden);
  if (!holder || holder === document.body) return undefined;
  if (!holder.checkVisibility({ visibilityProperty: true })) return aimAround(holder);
  const title = hidden.previousElementSibling;
  if (spotsOf(holder).length === 0) holder.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  return [...(title ? spotsOf(title) : []), ...spotsOf(holder)].find((spot) => isOn(holder, spot)) ?? aimAround(holder);
}

/** A point of the viewport where a click reaches the element, scrolling to it if need be. */
export function aimAt(element: Element, mustBeEnabled: boolean): Point | Obstacle {
  if (mustBeEnabled && isDisabled(element)) return { problem: 'disabled' };
  const surfaces = surfacesOf(element);
  for (const block of [undefined, 'center', 'end', 'start'] as const) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
      const point = mustBeEnabled ? spotsOf(surface).find((spot) => hits(element, spot)) : aimAtAnyPart(element);
      if (point) return point;
    }
  }
  return coverAt(surfaces[0] && spotsOf(surfaces[0])[0], element);
}

/** Where a frame's viewport begins in this one, and how it is scaled. */
function placeOfFrame(owner: Element): Point & { scale: number } {
  const box = owner.getBoundingClientRect();
  const scale = box.width / (owner as HTMLElement).offsetWidth;
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  return {
    x: box.left + (owner.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    y: box.top + (owner.clientTop + Number.parseFloat(paddingTop)) * scale,
    scale,
  };
}

/** Turns a point inside a frame into one of this document. */
export function throughFrame(owner: Element, inner: Point): Point {
  const { x, y, scale } = placeOfFrame(owner);
  return { x: x + inner.x * scale, y: y + inner.y * scale };
}

/** The other way. */
export function intoFrame(owner: Element, outer: Point): Point {
  const { x, y, scale } = placeOfFrame(owner);
  return { x: (outer.x - x) / scale, y: (outer.y - y) / scale };
}

/** Like `throughFrame`, for a point that must be reachable. */
export async function aimInto(owner: Element, inner: Point, mayScroll: boolean): Promise<Point | Obstacle> {
  const isReached = ({ x, y }: Point): boolean => deepElementAt(x, y) === owner;
  if (mayScroll && !isReached(throughFrame(owner, inner))) {
    owner.scrollIntoView({ block: 'center', behavior: 'instant' });
    scrollBy({ top: throughFrame(owner, inner).y - innerHeight / 2, behavior: 'instant' });
  }
  // Input is routed to a frame in another process by where that frame was last painted.
  await painted();
  const point = throughFrame(owner, inner);
  return isReached(point) ? point : coverAt(point, owner);
}

/** Resolves when what has changed so far is drawn. A frame that is out of view is never drawn, hence the timer. */
export function painted(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
    setTimeout(resolve, 200);
  });
}
