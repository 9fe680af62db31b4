import { USE_OF_EVENT, WATCH_EVENTS } from '../watch-events.ts';
import { delegatesOf, jQueryEventsOf, keptTypesOf, showsFramework } from './delegation.ts';
import { afterCall, afterSet } from './hooks.ts';

/** They are controls whatever listens to them. */
const NATIVE = 'a[href], button, input, select, textarea, summary';
/** A framework that keeps its handlers on the elements listens for one of these on the document. */
const ROOT_EVENTS = ['click', 'mousedown', 'pointerdown', 'contextmenu', 'dblclick', 'selectionchange'];

/** More elements than this take too long to search on the chance of it. */
const ALWAYS_SEARCHED = 500;

const listeners = new WeakMap<EventTarget, Map<string, Set<unknown>>>();
/** The targets that have had a handler for the pointer. */
const pointed = new Set<WeakRef<EventTarget>>();
const isPointed = new WeakSet<EventTarget>();

function notePointed(target: EventTarget): void {
  if (isPointed.has(target)) return;
  isPointed.add(target);
  pointed.add(new WeakRef(target));
}

function add(target: EventTarget, type: string, listener: unknown): void {
  const byType = listeners.get(target) ?? new Map<string, Set<unknown>>();
  listeners.set(target, byType.set(type, (byType.get(type) ?? new Set()).add(listener)));
  if (USE_OF_EVENT.has(type)) notePointed(target);
}

function countOf(target: EventTarget, type: string): number {
  const property = (target as unknown as Record<string, unknown>)[`on${type}`];
  return (listeners.get(target)?.get(type)?.size ?? 0) + (property ? 1 : 0);
}

function answerListened(question: Event): void {
  const [target] = question.composedPath();
  const types = String((question as CustomEvent).detail).split(' ');
  const kept = target instanceof Element ? keptTypesOf(target) : [];
  if (target && types.some((type) => countOf(target, type) > 0 || kept.includes(type))) question.preventDefault();
}

type NoteUse = (target: EventTarget, use: number) => void;

/** A listener that jQuery has only for what is inside the target is no use of the target itself. */
function findListened(target: EventTarget, note: NoteUse): void {
  const events = jQueryEventsOf(target);
  for (const [type, use] of USE_OF_EVENT) {
    const handlers = events?.[type] ?? [];
    for (const { selector } of handlers)
      if (selector) for (const each of delegatesOf(target, selector)) note(each, use);
    const onlyDelegates = handlers.length > 0 && handlers.every(({ selector }) => selector);
    if (countOf(target, type) > (onlyDelegates ? 1 : 0)) note(target, use);
  }
}

function findKept(root: ParentNode, note: NoteUse): void {
  const elements = root.querySelectorAll('*');
  if (elements.length > ALWAYS_SEARCHED && !showsFramework(elements)) return;
  for (const element of elements) {
    for (const type of keptTypesOf(element)) note(element, USE_OF_EVENT.get(type) ?? 0);
    if (element.shadowRoot) findKept(element.shadowRoot, note);
  }
}

function answerHandled(question: Event): void {
  const [part] = question.composedPath();
  const uses = new Map<EventTarget, number>();
  const note: NoteUse = (target, use) => use !== 0 && uses.set(target, (uses.get(target) ?? 0) | use);
  for (const held of pointed) {
    const target = held.deref();
    if (!target) pointed.delete(held);
    else if (!(target instanceof Element) || (target.isConnected && !target.matches(NATIVE)))
      findListened(target, note);
  }
  if (ROOT_EVENTS.some((type) => countOf(document, type) > 0))
    findKept(part instanceof Element ? part : document, note);
  for (const [target, detail] of uses) {
    if (target instanceof Element && !target.matches(NATIVE))
      target.dispatchEvent(new CustomEvent(WATCH_EVENTS.handled, { detail, composed: true }));
  }
}

/** Notes what the page's scripts listen for, which no other world can see, and answers Keyporter's questions about it. */
export function trackListeners(): void {
  const listen = EventTarget.prototype.addEventListener.bind(window);
  const answer = (): void => {
    listen(WATCH_EVENTS.askListened, answerListened, true);
    listen(WATCH_EVENTS.askHandled, answerHandled, true);
  };
  answer();
  // Writing a document anew drops its window's listeners.
  afterCall(Document.prototype, 'close', answer);
  afterCall(EventTarget.prototype, 'addEventListener', (target, _, [type, listener]) => {
    if (listener && typeof type === 'string') add(target ?? window, type, listener);
  });
  afterCall(EventTarget.prototype, 'removeEventListener', (target, _, [type, listener]) =>
    listeners
      .get(target ?? window)
      ?.get(type as string)
      ?.delete(listener),
  );
  for (const { prototype } of [HTMLElement, SVGElement])
    for (const type of USE_OF_EVENT.keys()) afterSet<EventTarget>(prototype, `on${type}`, notePointed);
}
