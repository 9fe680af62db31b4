import type { ElementAddress } from '../outline.ts';
import { deepElements } from './deep.ts';
import { type Identity, identityOf, keysOf, meansTheSame, succeeds } from './identity.ts';
import { perTask } from './per-task.ts';
import { isReused, placeOf, type RowPlace } from './row-places.ts';

export { destinationOf } from './identity.ts';

/** Among more controls than this that look alike, none is told from the others. */
const MOST_COMPARED = 30;

/** `crypto.randomUUID` is missing on plain HTTP. */
export const documentId = crypto.getRandomValues(new Uint32Array(3)).join('-');

interface KnownElement {
  id: number;
  element: Element;
  identity: Identity;
  place: RowPlace | undefined;
}

const byElement = new WeakMap<Element, KnownElement>();
const byId = new Map<number, KnownElement>();
let lastId = 0;

function isInPlace({ element, identity, place }: KnownElement): boolean {
  return element.isConnected && !isReused(place, placeOf(element)) && meansTheSame(identity, element);
}

/** The entries whose element has gone or shows something else, by `keysOf`. */
const displacedOf = perTask((entries: typeof byId) => {
  const displaced = new Map<string, KnownElement[]>();
  for (const entry of entries.values()) {
    for (const key of isInPlace(entry) ? [] : keysOf(entry.identity)) {
      const alike = displaced.get(key);
      if (alike) alike.push(entry);
      else displaced.set(key, [entry]);
    }
  }
  return displaced;
});

/** The entry whose place an element has taken, if there is no doubt about it. */
function predecessorOf(element: Element): KnownElement | undefined {
  const displaced = displacedOf(byId);
  if (displaced.size === 0) return undefined;
  const identity = identityOf(element);
  for (const key of keysOf(identity)) {
    const alike = displaced.get(key) ?? [];
    const fitting = (alike.length > MOST_COMPARED ? [] : alike).filter(
      (entry) =>
        byId.get(entry.id) === entry &&
        !isReused(entry.place, placeOf(element)) &&
        succeeds(entry.identity, entry.element, element),
    );
    // Equal links lead to the same place, whichever is taken.
    if (fitting.length > 0) return fitting.length === 1 || !identity.setting ? fitting[0] : undefined;
  }
  return undefined;
}

function ownEntryOf(element: Element): KnownElement | undefined {
  const known = byElement.get(element);
  return known && byId.get(known.id) === known && isInPlace(known) ? known : undefined;
}

function register(id: number, element: Element): number {
  const entry = { id, element, identity: identityOf(element), place: placeOf(element) };
  byElement.set(element, entry);
  byId.set(id, entry);
  return id;
}

/** The id of an element: the same as before for as long as it means the same, also when its node is another. */
export function idOf(element: Element): number {
  const own = ownEntryOf(element);
  if (!own) return register(predecessorOf(element)?.id ?? ++lastId, element);
  // Each change is judged against what was last shown. A link has nothing that may change.
  if (own.identity.setting) own.identity = identityOf(element);
  own.place = placeOf(element);
  return own.id;
}

/** The id under which a pass over the page has listed an element, if one has. */
export function listedIdOf(element: Element): number | undefined {
  return byElement.get(element)?.id;
}

function successorOf(entry: KnownElement): Element | undefined {
  const found = deepElements().filter(
    (element) =>
      element.localName === entry.element.localName &&
      element.checkVisibility() &&
      !ownEntryOf(element) &&
      predecessorOf(element) === entry,
  );
  const [successor] = found.length === 1 || !entry.identity.setting ? found : [];
  if (successor) register(entry.id, successor);
  return successor;
}

/** The element at an address, unless it is gone with no equal in its place, or has come to mean something else. */
export function elementAt({ document, id }: ElementAddress): Element | undefined {
  const entry = document === documentId ? byId.get(id) : undefined;
  return entry && (isInPlace(entry) ? entry.element : successorOf(entry));
}

/** After a pass over the page, lets go of the elements that nothing has succeeded. What comes later is new. */
export function forgetRemoved(): void {
  for (const [id, entry] of byId) {
    if (!entry.element.isConnected || byElement.get(entry.element) !== entry) byId.delete(id);
  }
}
