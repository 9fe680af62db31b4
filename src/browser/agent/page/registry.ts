import type { Address } from '../outline.ts';

const ROW = 'tr, li, article, [role=row], [role=listitem]';
const LEVELS_TO_A_ROW = 4;

/** `crypto.randomUUID` is missing on plain HTTP. */
export const documentId = crypto.getRandomValues(new Uint32Array(3)).join('-');

interface Entry {
  id: number;
  element: Element;
  meaning: string;
}

const byElement = new WeakMap<Element, Entry>();
const byId = new Map<number, Entry>();
let lastId = 0;

/** The address that a link leads to, unless only a script gives it a meaning. */
export function destinationOf(element: Element): string | undefined {
  const href = element.localName === 'a' || element.localName === 'area' ? element.getAttribute('href') : null;
  return href === null || /^\s*(?:#?$|javascript:)/i.test(href) ? undefined : href;
}

function isLike(element: Element, other: Element | null): boolean {
  return other?.localName === element.localName && other.classList[0] === element.classList[0];
}

/** The row, list item or card that says what a "Delete" inside it deletes. */
function rowOf(element: Element): Element | null {
  const row = element.closest(ROW);
  if (row) return row;
  const own = element.textContent.trim().length;
  let card = element.parentElement;
  for (let level = 0; card && level < LEVELS_TO_A_ROW; level++, card = card.parentElement) {
    const isRepeated = isLike(card, card.nextElementSibling) || isLike(card, card.previousElementSibling);
    if (isRepeated && card.querySelector('form, label, h1') === null && card.textContent.trim().length > own)
      return card;
  }
  return null;
}

/** Text that changes by editing is no part of what a row is about. */
function wordsOf(element: Element | null): string {
  let words = element?.textContent ?? '';
  for (const editor of element?.querySelectorAll('[contenteditable], textarea') ?? [])
    words = words.replace(editor.textContent, '');
  return words;
}

/** Frameworks reuse a node for other content. When this changes, the node is no longer what the agent saw. */
function meaningOf(element: Element): string {
  const destination = destinationOf(element);
  if (destination !== undefined) return `${destination}\n${element.textContent}`;
  const isField = element.matches('input, select, textarea, [contenteditable], [role=combobox], body');
  const isPressed = element.matches('input:is([type=submit], [type=button], [type=radio], [type=checkbox])');
  const own = isField
    ? `${element.getAttribute('name')}${isPressed ? (element as HTMLInputElement).value : ''}`
    : element.textContent;
  const row = isField && !isPressed ? element.closest(ROW) : rowOf(element);
  const label = element.matches('input') && !isPressed ? '' : element.getAttribute('aria-label');
  return `${location.pathname}\n${own}\n${label}\n${wordsOf(row)}`;
}

/** The id of an element: the same as before for as long as it means the same. */
export function idOf(element: Element): number {
  const meaning = meaningOf(element);
  const known = byElement.get(element);
  if (known?.meaning === meaning && byId.has(known.id)) return known.id;
  if (known) byId.delete(known.id);
  const entry = { id: ++lastId, element, meaning };
  byElement.set(element, entry);
  byId.set(entry.id, entry);
  return entry.id;
}

/** The element at an address, unless it is gone or has come to mean something else. */
export function elementAt({ document, id }: Address): Element | undefined {
  const entry = document === documentId ? byId.get(id) : undefined;
  return entry?.element.isConnected && meaningOf(entry.element) === entry.meaning ? entry.element : undefined;
}

/** Lets go of the elements that have left the page. */
export function forgetRemoved(): void {
  for (const [id, { element }] of byId) if (!element.isConnected) byId.delete(id);
}
