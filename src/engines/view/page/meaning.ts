import { type Generated, generatedBy } from '../../meaning/generated.ts';
import { addsToWords, iconWord, isPainted } from '../../meaning/icons.ts';
import type { Markup, Style } from '../../meaning/markup.ts';
import { numbering } from '../../meaning/notation.ts';
import { type CellFacts, isData } from '../../meaning/tables.ts';
import { shadowOf } from './deep.ts';

const TABLE_ROLES = new Set(['table', 'grid', 'treegrid']);
const SAYS_SOMETHING = /[^\s\p{Co}]/u;
const CELL = 'td, th, [role$=cell]';

export function markupOf(element: Element): Markup {
  const get = (attribute: string): string | undefined => element.getAttribute(attribute) ?? undefined;
  return { name: element.localName, className: get('class') ?? '', get };
}

export function styleOf(computed: CSSStyleDeclaration): Style {
  return (property) => computed.getPropertyValue(property);
}

export function generatedAt(element: Element, side: '::before' | '::after'): Generated | undefined {
  return generatedBy(markupOf(element), styleOf(getComputedStyle(element, side)));
}

/** The text in an element, which for a custom element is in its shadow root. */
export function textIn(element: Element): string {
  const shadow = shadowOf(element);
  const drawn = [...(shadow?.childNodes ?? [])].filter(({ nodeName }) => nodeName !== 'STYLE');
  return drawn.map(({ textContent }) => textContent).join('') || element.textContent;
}

/** Whether an element has no content that could say anything: it is empty, or a drawing without text. */
export function isWordless(element: Element): boolean {
  if (element.localName === 'svg') return !element.querySelector('text, foreignObject');
  if (element.firstElementChild || SAYS_SOMETHING.test(element.textContent)) return false;
  return !(element instanceof SVGElement) && !(shadowOf(element) && SAYS_SOMETHING.test(textIn(element)));
}

/** It stops at the first word. The title of a drawing and a character of an icon font are none. */
function hasWords(element: Element): boolean {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode as Text;
    if (parentElement?.localName !== 'title' && SAYS_SOMETHING.test(data)) return true;
  }
  return false;
}

export function fillsCell(element: Element): boolean {
  const cell = element.parentElement?.closest(CELL);
  if (!cell || hasWords(cell)) return false;
  const table = cell.closest('table, [role$=grid], [role=table]');
  return table instanceof HTMLTableElement
    ? [0, 1, 2].some((row) => table.rows[row]?.querySelector('th'))
    : table !== null;
}

/** The word for an element that `isWordless`, if it is an icon. */
export function iconOf(element: Element, glyph: string | undefined): string {
  const word = iconWord({
    parts: [element, ...element.querySelectorAll('use')].map(markupOf),
    title: element.querySelector('title')?.textContent ?? '',
    glyph: glyph ?? (element.localName === 'svg' ? undefined : element.textContent.trim() || undefined),
    fillsCell: fillsCell(element),
    isPainted: () => isPaintedBox(element),
  });
  if (word === '' || !element.parentElement || !hasWords(element.parentElement)) return word;
  const before = element.previousSibling?.textContent?.trim() || (element.previousElementSibling?.textContent ?? '');
  return addsToWords(markupOf(element), word, before) ? word : '';
}

function cellFacts(cell: Element): CellFacts {
  const lengthOf = (element: Element): number => element.textContent.replace(/\s+/g, ' ').trim().length;
  const has = (selector: string): boolean => cell.querySelector(selector) !== null;
  const text = lengthOf(cell);
  const inButtons = [...cell.querySelectorAll('button')].reduce((sum, button) => sum + lengthOf(button), 0);
  let holds: CellFacts['holds'] = has('button') && inButtons >= text ? 'buttons' : 'values';
  const isSpacer = text === 0 && !has('input, select, textarea, button, a, img[alt], svg, [class]');
  if (isSpacer && !generatedAt(cell, '::before') && !generatedAt(cell, '::after')) holds = 'nothing';
  else if (holds === 'values' && has('table')) holds = 'table';
  else if (has('h1, h2, h3, h4, h5, h6')) holds = 'heading';
  else if (has('pre')) holds = 'code';
  return { isHeader: cell.localName === 'th', text, holds };
}

/** Whether an element is a table of data, as against one that lays out a page. */
export function isDataTable(element: Element, role: string | null): boolean {
  if (!(element instanceof HTMLTableElement)) return TABLE_ROLES.has(role ?? '');
  return isData({
    role: role ?? '',
    hasHeader: element.tHead !== null || element.querySelector(':scope > * > tr > th') !== null,
    holdsTable: element.querySelector('table') !== null,
    holdsCore: element.querySelector('main, h1') !== null,
    rows: () => Array.from(element.rows, (row) => Array.from(row.cells, cellFacts)),
  });
}

export function isPaintedBox(element: Element): boolean {
  return isPainted(styleOf(getComputedStyle(element))) && element.getBoundingClientRect().width > 1;
}

/** Whether an element that is styled as a table has the rows of one. */
export function hasStyledRows({ children }: Element): boolean {
  return [children[0], children[1]].every(
    (row) => row && row.children.length > 1 && getComputedStyle(row).display === 'table-row',
  );
}

/** The numbers of the items of ordered lists, asked for in the order of the page. */
export class ItemNumbers {
  readonly #byList = new Map<Element, (item: Markup) => number>();

  of(item: Element): string | undefined {
    const list = item.parentElement;
    if (list?.localName !== 'ol' || getComputedStyle(item).listStyleType === 'none') return undefined;
    const next = this.#byList.get(list) ?? numbering(markupOf(list), list.childElementCount);
    this.#byList.set(list, next);
    return `${next(markupOf(item))}. `;
  }
}
