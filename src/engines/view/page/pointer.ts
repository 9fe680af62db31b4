import type { Point } from '../../chromium/frame.ts';
import type { Obstacle } from '../traits.ts';
import { isDisabled } from './controls.ts';
import { deepClosest, deepElementAt } from './deep.ts';
import { takesRoom } from './layout.ts';
import { piecesOf } from './names.ts';

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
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
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
}

/** Stops watching, and tells whether the press was swallowed. */
export function pressMissed(): boolean {
  const missed = expected?.missed === true;
  expected = undefined;
  return missed;
}

function hits(element: Element, { x, y }: Point): boolean {
  const isTarget = (each: Element): boolean => each === element || (each as HTMLLabelElement).control === element;
  const isWrapper = (each: Element): boolean =>
    element.matches(OWN_CONTROL) &&
    each.textContent === element.textContent &&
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
function surfacesOf(element: Element): Element[] {
  const labels = element.matches('input') ? ((element as HTMLInputElement).labels ?? []) : [];
  return [element, ...labels].filter((each) => takesRoom(each) || getComputedStyle(each).display === 'contents');
}

/** A point of the viewport where a click reaches the element, scrolling to it if need be. */
export function aimAt(element: Element, mustBeEnabled: boolean): Point | Obstacle {
  if (mustBeEnabled && isDisabled(element)) return { problem: 'disabled' };
  const surfaces = surfacesOf(element);
  for (const block of [undefined, 'center', 'end', 'start'] as const) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
      const point = spotsOf(surface).find((spot) => hits(element, spot));
      if (point) return point;
    }
  }
  return coverAt(surfaces[0] && spotsOf(surfaces[0])[0], element);
}

function throughFrame(owner: Element, { x, y }: Point): Point {
  const box = owner.getBoundingClientRect();
  const scale = box.width / (owner as HTMLElement).offsetWidth;
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  return {
    x: box.left + (owner.clientLeft + Number.parseFloat(paddingLeft) + x) * scale,
    y: box.top + (owner.clientTop + Number.parseFloat(paddingTop) + y) * scale,
  };
}

/** Turns a point inside a frame into one of this document. */
export async function aimInto(owner: Element, inner: Point): Promise<Point | Obstacle> {
  const isReached = ({ x, y }: Point): boolean => deepElementAt(x, y) === owner;
  if (!isReached(throughFrame(owner, inner))) {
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
