import { WATCH_EVENTS } from '../../chromium/scroll-events.ts';

/** The elements that the page wants to be told of when they come into view. */
export function observedElements(): Element[] {
  const found: Element[] = [];
  const note = (event: Event): void => void found.push(event.composedPath()[0] as Element);
  addEventListener(WATCH_EVENTS.observed, note, true);
  dispatchEvent(new Event(WATCH_EVENTS.askObserved));
  removeEventListener(WATCH_EVENTS.observed, note, true);
  return found;
}

/** Whether the page handles the scrolling of a pane. */
export function isListenedTo(pane: Element): boolean {
  const targets = pane === document.scrollingElement ? [window, document] : [pane];
  const question = (): Event => new Event(WATCH_EVENTS.askListened, { cancelable: true, composed: true });
  return targets.some((target) => !target.dispatchEvent(question()));
}
