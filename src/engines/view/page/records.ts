import { type ListReading, NAMING, type RecordReading } from '../../meaning/records.ts';
import { deepClosest, deepParent } from './deep.ts';
import { perTask } from './per-task.ts';

export const ROW = 'tr, li, [role=row], [role=listitem]';
const HEADING = 'h1, h2, h3, h4, h5, h6, [role=heading], legend, caption';
const NAMES_ITS_TEXT = /^(?:a|th|h[1-6])$/;
const KEY_ATTRIBUTE = /^data-(?:[\w-]+-)?(?:id|key|uid|uuid|pk)$/;
/** Text that changes by editing is no part of what a row is about. */
const EDITED = '[contenteditable], textarea, select, script, style';
/** Nor do other controls, lists and messages say what a button beside them is for. */
const NO_SUBJECT = `${EDITED}, ${ROW}, a, button, [role=button], [role=status], [role=alert], [aria-live], output`;
const VALUED =
  'input:not([type=checkbox], [type=radio], [type=password], [type=submit], [type=button]), textarea, select';
const LEVELS_TO_A_CARD = 5;
const PIECES_COMPARED = 40;

function addPieces(element: Element, leftOut: string, pieces: string[]): string[] {
  for (let child = element.firstChild; child && pieces.length < PIECES_COMPARED; child = child.nextSibling) {
    if (child.nodeType === Node.TEXT_NODE) {
      const text = (child as Text).data.trim();
      if (text !== '') pieces.push(NAMES_ITS_TEXT.test(element.localName) ? NAMING + text : text);
    } else if (child.firstChild && !(child as Element).matches(leftOut)) addPieces(child as Element, leftOut, pieces);
  }
  return pieces;
}

/** The first texts of an element. They are enough to tell it by, and cost the same however large it is. */
export const textsOf = perTask((element: Element) => addPieces(element, EDITED, []));

export const wordsOf = perTask((element: Element) => textsOf(element).join('').replaceAll(NAMING, ''));

export function isAlike(one: Element, other: Element | null): other is Element {
  return other?.localName === one.localName && other.classList[0] === one.classList[0];
}

/** An icon's class or its label may change with its state. */
function hasIconLike(card: Element, icon: Element): boolean {
  const labelOf = (each: Element): string | null => each.getAttribute('aria-label') ?? each.getAttribute('title');
  const label = labelOf(icon);
  for (const other of card.getElementsByTagName(icon.localName)) {
    if (label === null || labelOf(other) === label || (icon.classList.length > 0 && isAlike(icon, other))) return true;
  }
  return false;
}

/** Whether the element beside a card is another such card, with the same control in it. */
function repeats(card: Element, other: Element | null, control: Element): boolean {
  if (!isAlike(card, other)) return false;
  const name = wordsOf(control);
  const hasTwin = name ? wordsOf(other).includes(name) : hasIconLike(other, control);
  return hasTwin && (wordsOf(card) !== name || card.querySelector(VALUED) !== null);
}

/** The row, list item or card that says what a "Delete" inside it deletes. */
export function rowOf(control: Element, inner = control): Element | null {
  let card = deepParent(inner);
  for (let level = 0; card && level < LEVELS_TO_A_CARD && !card.matches(ROW); level++, card = deepParent(card)) {
    if (repeats(card, card.nextElementSibling, control) || repeats(card, card.previousElementSibling, control))
      return card;
  }
  const row = deepClosest(card, (each) => each.matches(ROW));
  // An item of a toolbar or a menu is only the box of its control.
  const isBox =
    row?.localName === 'li' &&
    row.childElementCount === 1 &&
    row.firstElementChild === control &&
    wordsOf(row) === wordsOf(control) &&
    keyOf(row) === '';
  return isBox ? rowOf(control, row) : row;
}

const keyOf = perTask((row: Element): string => {
  const named = row.getAttributeNames().find((name) => KEY_ATTRIBUTE.test(name) && !name.includes('test'));
  return (named ? row.getAttribute(named) : row.querySelector('a[href]:not([href="#"])')?.getAttribute('href')) ?? '';
});

/** The values in each of an element's children, from one search, since most lists have no fields. */
const valuesIn = perTask((parent: ParentNode | null): Map<Node, string> => {
  const values = new Map<Node, string>();
  for (const field of parent?.querySelectorAll<HTMLInputElement>(VALUED) ?? []) {
    let row: Node = field;
    while (row.parentNode && row.parentNode !== parent) row = row.parentNode;
    values.set(row, `${values.get(row) ?? ''}\n${field.value}`);
  }
  return values;
});

const listIn = perTask((parent: ParentNode | null): ListReading => {
  const rows: Element[] = [];
  for (let row = parent?.firstElementChild; row; row = row.nextElementSibling) rows.push(row);
  return { rows: rows.map(textsOf), keys: rows.map(keyOf), values: [...valuesIn(parent).values()] };
});

export const readRecord = perTask(
  (row: Element): RecordReading => ({
    pieces: textsOf(row),
    key: keyOf(row),
    values: valuesIn(row.parentNode).get(row) ?? '',
    list: listIn(row.parentNode),
  }),
);

/** The first heading of the innermost part of the page that has one. */
export const headingOver: (part: Element | null) => string[] = perTask((part) => {
  const heading = part?.querySelector(HEADING);
  return heading ? [wordsOf(heading)] : part ? headingOver(deepParent(part)) : [];
});

/** The plain text of the innermost part of the page that has some. A number stays with the word that it follows. */
export const textAround: (part: Element | null) => string[] = perTask((part) => {
  if (!part) return [];
  const pieces = addPieces(part, NO_SUBJECT, []);
  if (pieces.length === 0) return textAround(deepParent(part));
  return pieces.map((piece, place) => (place > 0 && /^\d+$/.test(piece) ? `${pieces[place - 1]} ${piece}` : piece));
});
