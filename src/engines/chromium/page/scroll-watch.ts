import { WATCH_EVENTS } from '../watch-events.ts';
import { afterCall } from './hooks.ts';

/**
 * Notes what the page's scripts watch for scrolling, so that other pages need not be scrolled. Keyporter's world
 * asks by events. A page that forges an answer only has itself scrolled.
 */
export function trackScrolling(): void {
  const observers = new Map<IntersectionObserver, Set<WeakRef<Element>>>();
  const refs = new WeakMap<object, WeakRef<Element>>();
  const refTo = (target: unknown): WeakRef<Element> => {
    const ref = refs.get(target as object) ?? new WeakRef(target as Element);
    refs.set(target as object, ref);
    return ref;
  };
  const { prototype } = IntersectionObserver;
  afterCall(prototype, 'observe', (observer, _, [target]) =>
    observers.set(observer, (observers.get(observer) ?? new Set()).add(refTo(target))),
  );
  afterCall(prototype, 'unobserve', (observer, _, [target]) => {
    observers.get(observer)?.delete(refTo(target));
    if (observers.get(observer)?.size === 0) observers.delete(observer);
  });
  afterCall(prototype, 'disconnect', (observer) => observers.delete(observer));
  addEventListener(WATCH_EVENTS.askObserved, () => {
    for (const targets of observers.values())
      for (const target of targets) target.deref()?.dispatchEvent(new Event(WATCH_EVENTS.observed, { composed: true }));
  });
}
