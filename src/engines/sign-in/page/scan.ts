import { deepElements } from '../../view/page/deep.ts';
import { isVisible } from '../../view/page/visible.ts';
import { SPARSE_LINKS } from '../../walls/facts.ts';
import { lineage } from './describe.ts';

const TEXT_TYPES = new Set(['text', 'email', 'tel', 'number', 'search']);
const CLICKABLE =
  'a,button,summary,input:is([type=submit],[type=button],[type=image]),[onclick],' +
  '[role=button],[role=link],[role=menuitem],[role=tab],[role=option]';
const SMALLEST_FIELD_PX = 5;

/** One pass over a document and its shadow roots. Every list is in document order. */
export interface Scan {
  elements: Element[];
  /** Text and password fields that a person could type in. */
  fields: HTMLInputElement[];
  /** Links and buttons, hidden ones too. */
  clickables: Element[];
  hasHiddenPassword: boolean;
}

export function scanPage(): Scan {
  const scan: Scan = { elements: deepElements(), fields: [], clickables: [], hasHiddenPassword: false };
  for (const element of scan.elements) {
    if (element instanceof HTMLInputElement && (isPassword(element) || TEXT_TYPES.has(element.type))) {
      if (!element.disabled && isShown(element)) scan.fields.push(element);
      else if (isPassword(element)) scan.hasHiddenPassword = true;
    } else if (isClickable(element)) scan.clickables.push(element);
  }
  return scan;
}

export function isPassword(field: HTMLInputElement): boolean {
  return field.type === 'password';
}

/** Whether the page has few links and buttons, like a step of a sign-in and unlike a page of an application. */
export function isSparse(scan: Scan): boolean {
  return scan.clickables.length <= SPARSE_LINKS;
}

/** Elements that only their pointer cursor or class shows to be buttons. Too slow to look for on every page. */
export function styledButtons(elements: Element[]): Element[] {
  const points = (element: Element | null): boolean => !!element && getComputedStyle(element).cursor === 'pointer';
  return elements.filter((element) => {
    if (element.closest(`${CLICKABLE},label,input,select,svg`) || element.querySelector(`${CLICKABLE},input`))
      return false;
    if (/(?:^|[\s_-])(?:btn|button|submit)(?:$|\s)/i.test(`${element.getAttribute('class')} ${element.id}`))
      return true;
    return points(element) && !points(element.parentElement);
  });
}

/** Most elements of a large page are cells without an attribute, and matching each against a selector is slow. */
function isClickable(element: Element): boolean {
  const tag = element.localName;
  return (
    tag === 'a' || tag === 'button' || tag === 'summary' || (element.hasAttributes() && element.matches(CLICKABLE))
  );
}

/** Visible, and not a honeypot that is shrunk, clipped or shut in a box of no size. */
function isShown(field: HTMLInputElement): boolean {
  if (!isVisible(field)) return false;
  const box = field.getBoundingClientRect();
  if (box.width < SMALLEST_FIELD_PX || box.height < SMALLEST_FIELD_PX) return false;
  return !lineage(field).slice(0, 4).some(clipsAway);
}

function clipsAway(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  const { overflow, clip, clipPath } = getComputedStyle(element);
  if (/^rect\((?:[01]px,? ?){4}\)/.test(clip) || /^inset\((?:50|100)%/.test(clipPath)) return true;
  const box = element.getBoundingClientRect();
  return overflow !== 'visible' && Math.min(box.width, box.height) <= 1;
}
