import { deepClosest, deepElements } from './deep.ts';
import type { Sideways } from './lines.ts';

export type Direction = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

/** Less than a screen, so that a list that draws only what is in view skips no row. */
const STRIDE = 0.9;
const LONGEST_TURN_MS = 100;

function isSideways(direction: Direction): boolean {
  return direction === 'left' || direction === 'right';
}

function scrolls(element: Element, direction: Direction): boolean {
  const excess = isSideways(direction)
    ? element.scrollWidth - element.clientWidth
    : element.scrollHeight - element.clientHeight;
  if (excess <= 1) return false;
  const style = getComputedStyle(element);
  return (
    element === document.scrollingElement ||
    /auto|scroll/.test(isSideways(direction) ? style.overflowX : style.overflowY)
  );
}

/** The nearest thing around an element that the browser can scroll that way. */
export function paneAround(element: Element | null, direction: Direction): Element | null {
  return deepClosest(element, (each) => scrolls(each, direction));
}

/** How far one step scrolls a pane. */
export function strideOf({ scrollHeight, clientHeight, clientWidth }: Element, direction: Direction): number {
  if (direction === 'top' || direction === 'bottom') return scrollHeight;
  return (isSideways(direction) ? clientWidth : clientHeight) * STRIDE;
}

function move(element: Element, direction: Direction, px = strideOf(element, direction)): boolean {
  const { scrollTop, scrollLeft } = element;
  const sign = direction === 'up' || direction === 'left' || direction === 'top' ? -1 : 1;
  const by = isSideways(direction) ? { left: sign * px } : { top: sign * px };
  announceScroll();
  element.scrollBy({ ...by, behavior: 'instant' });
  return element.scrollTop !== scrollTop || element.scrollLeft !== scrollLeft;
}

/** The page and its panes, largest first. A narrow menu beside a page that scrolls is not what an agent means. */
function panes(direction: Direction): Element[] {
  const area = (element: Element): number => element.clientWidth * element.clientHeight;
  const modal = document.querySelector(':modal, [aria-modal=true]');
  const within = modal?.checkVisibility() ? [modal, ...deepElements(modal)] : deepElements();
  const found = within.filter((each) => scrolls(each, direction)).sort((a, b) => area(b) - area(a));
  return found.filter((pane, rank) => rank === 0 || pane.clientWidth > innerWidth / 4);
}

/** Scrolls the pane around an element, or else the largest one that can still move. Tells whether anything did. */
export function scrollPane(direction: Direction, px?: number, inside?: Element): boolean {
  const pane = inside && paneAround(inside, direction);
  return (pane ? [pane] : panes(direction)).some((each) => move(each, direction, px ?? undefined));
}

/** Scrolls, and tells the page at once, which it would otherwise learn only with the next frame. */
export function scrollBy(pane: Element, distance: number, to?: Sideways): void {
  const { scrollTop, scrollLeft } = pane;
  const by = to ? { left: to === 'right' ? distance : -distance } : { top: distance };
  if (Math.abs(distance) >= 1) pane.scrollBy({ ...by, behavior: 'instant' });
  if (pane.scrollTop === scrollTop && pane.scrollLeft === scrollLeft) return;
  const isPage = pane === document.scrollingElement;
  (isPage ? document : pane).dispatchEvent(new Event('scroll', { bubbles: isPage }));
}

/** A timer that follows a turn of the wheel is waited for as an answer to it, however often it has run before. */
export function announceScroll(): void {
  dispatchEvent(new WheelEvent('wheel'));
}

/** Resolves after the work that the page has queued, such as a framework's render. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    void scheduler.postTask(resolve, { priority: 'background' });
    setTimeout(resolve, LONGEST_TURN_MS);
  });
}

/** Resolves after the next frame's callbacks. A frame that is out of view is never drawn, hence the timer. */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, LONGEST_TURN_MS);
  });
}
