import { WATCH_EVENTS } from '../../chromium/watch-events.ts';
import { closedShadowRoots } from './deep.ts';

/** The elements that the page wants to be told of when they come into view. */
export function observedElements(): Element[] {
  const found: Element[] = [];
  const note = (event: Event): void => void found.push(event.composedPath()[0] as Element);
  addEventListener(WATCH_EVENTS.observed, note, true);
  dispatchEvent(new Event(WATCH_EVENTS.askObserved));
  removeEventListener(WATCH_EVENTS.observed, note, true);
  return found;
}

/** Whether the page listens for one of these event types on the target itself, also through a framework's props. */
export function hasListener(target: EventTarget, types: readonly string[]): boolean {
  const detail = types.join(' ');
  return !target.dispatchEvent(new CustomEvent(WATCH_EVENTS.askListened, { detail, cancelable: true, composed: true }));
}

/** Whether the page handles the scrolling of a pane. */
export function isListenedTo(pane: Element): boolean {
  const targets = pane === document.scrollingElement ? [window, document] : [pane];
  return targets.some((target) => hasListener(target, ['scroll', 'scrollend']));
}

/**
 * The elements that the page's scripts have a use of the pointer for, each with its `Use`. Native controls are left out.
 *
 * @param part Saves searching the rest of the document for a framework's handlers.
 */
export function handledElements(part?: Element): Map<Element, number> {
  // A closed root hides its elements from the listeners outside it, which hear an answer first.
  const hearers = [window, ...closedShadowRoots()];
  const answers = new Map<Event, Element>();
  const note = (event: Event): void => void answers.set(event, event.composedPath()[0] as Element);
  for (const hearer of hearers) hearer.addEventListener(WATCH_EVENTS.handled, note, true);
  (part ?? window).dispatchEvent(new Event(WATCH_EVENTS.askHandled, { composed: true }));
  for (const hearer of hearers) hearer.removeEventListener(WATCH_EVENTS.handled, note, true);
  return new Map(Array.from(answers, ([event, element]) => [element, Number((event as CustomEvent).detail)]));
}
