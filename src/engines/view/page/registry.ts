import type { ElementAddress } from '../outline.ts';
import { deepClosest, deepParent } from './deep.ts';
import { isReused, placeOf, type RowPlace } from './row-places.ts';

const ROW = 'tr, li, [role=row], [role=listitem]';
const LEVELS_TO_A_CARD = 5;
const TEXTS_COMPARED = 80;

/** `crypto.randomUUID` is missing on plain HTTP. */
export const documentId = crypto.getRandomValues(new Uint32Array(3)).join('-');

interface KnownElement {
  id: number;
  element: Element;
  meaning: string;
  place: RowPlace | undefined;
}

const byElement = new WeakMap<Element, KnownElement>();
const byId = new Map<number, KnownElement>();
let lastId = 0;

/** The address that a link leads to, unless only a script gives it a meaning. */
export function destinationOf(element: Element): string | undefined {
  const href = element.localName === 'a' || element.localName === 'area' ? element.getAttribute('href') : null;
  return href === null || /^\s*(?:#?$|javascript:)/i.test(href) ? undefined : href;
}

/** Text that changes by editing is no part of what a row is about. */
function skipEdited(node: Node): number {
  if (node instanceof Text) return NodeFilter.FILTER_ACCEPT;
  return (node as Element).matches('[contenteditable], textarea, select')
    ? NodeFilter.FILTER_REJECT
    : NodeFilter.FILTER_SKIP;
}

/** The first words of an element. They are enough to tell it by, and cost the same however large it is. */
function wordsOf(element: Element | null): string {
  if (!element) return '';
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, skipEdited);
  let words = '';
  for (let count = 0; count < TEXTS_COMPARED && texts.nextNode(); count++)
    words += (texts.currentNode as Text).data.trim();
  return words;
}

/** Whether the element beside a card is another such card, with the same control in it. */
function repeats(card: Element, other: Element | null, control: Element): boolean {
  if (other?.localName !== card.localName || other.classList[0] !== card.classList[0]) return false;
  const name = wordsOf(control);
  const hasTwin = name ? wordsOf(other).includes(name) : other.getElementsByTagName(control.localName)[0] !== undefined;
  return hasTwin && wordsOf(card) !== name;
}

/** The row, list item or card that says what a "Delete" inside it deletes. */
function rowOf(control: Element): Element | null {
  let card = deepParent(control);
  for (let level = 0; card && level < LEVELS_TO_A_CARD && !card.matches(ROW); level++, card = deepParent(card)) {
    if (repeats(card, card.nextElementSibling, control) || repeats(card, card.previousElementSibling, control))
      return card;
  }
  return deepClosest(card, (each) => each.matches(ROW));
}

/** Frameworks reuse a node for other content. When this changes, the node is no longer what the agent saw. */
function meaningOf(element: Element): string {
  const destination = destinationOf(element);
  if (destination !== undefined) return `${destination}\n${element.textContent}`;
  const isField = element.matches('input, select, textarea, [contenteditable], [role=combobox], body');
  const isPressed = element.matches('input:is([type=submit], [type=button], [type=radio], [type=checkbox])');
  const own = isField
    ? `${element.getAttribute('name')}${isPressed ? (element as HTMLInputElement).value : ''}`
    : wordsOf(element);
  const row = isField && !isPressed ? element.closest(ROW) : rowOf(element);
  const label = element.matches('input') && !isPressed ? '' : element.getAttribute('aria-label');
  return `${location.pathname}\n${own}\n${label}\n${wordsOf(row)}`;
}

/** The id of an element: the same as before for as long as it means the same. */
export function idOf(element: Element): number {
  const meaning = meaningOf(element);
  const known = byElement.get(element);
  const place = placeOf(element);
  if (known?.meaning === meaning && byId.has(known.id) && !isReused(known.place, place)) {
    known.place = place;
    return known.id;
  }
  if (known) byId.delete(known.id);
  const entry = { id: ++lastId, element, meaning, place };
  byElement.set(element, entry);
  byId.set(entry.id, entry);
  return entry.id;
}

/** The element at an address, unless it is gone or has come to mean something else. */
export function elementAt({ document, id }: ElementAddress): Element | undefined {
  const entry = document === documentId ? byId.get(id) : undefined;
  if (!entry?.element.isConnected || isReused(entry.place, placeOf(entry.element))) return undefined;
  return meaningOf(entry.element) === entry.meaning ? entry.element : undefined;
}

/** Lets go of the elements that have left the page. */
export function forgetRemoved(): void {
  for (const [id, { element }] of byId) if (!element.isConnected) byId.delete(id);
}
