import { deepElements } from '../../view/page/deep.ts';
import { isRendered, isVisible } from '../../view/page/visible.ts';
import { SPARSE_LINKS } from '../../walls/facts.ts';
import { MOST_CANDIDATES } from '../../walls/forms.ts';
import { lineage } from './describe.ts';
import { isAsleep, wakesUp } from './wake.ts';

const TEXT_TYPES = new Set(['text', 'email', 'tel', 'number', 'search', 'password']);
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
  /** Fields that are transparent or read-only, and may not be once they have the focus. */
  asleep: HTMLInputElement[];
  /** The labels of the login's further fields. */
  labels: readonly string[];
}

export function scanPage(labels: readonly string[] = []): Scan {
  const elements = deepElements();
  const scan: Scan = { elements, fields: [], clickables: [], hasHiddenPassword: false, asleep: [], labels };
  for (const element of elements) {
    if (element instanceof HTMLInputElement && TEXT_TYPES.has(element.type)) {
      const asleep = scan.asleep.length < MOST_CANDIDATES && isAsleep(element) && hasRoom(element);
      if (asleep) scan.asleep.push(element);
      const isShown = isVisible(element)
        ? hasRoom(element)
        : (asleep || (element.value !== '' && isRendered(element))) && wakesUp(element);
      if (!element.disabled && isShown) scan.fields.push(element);
      else if (element.type === 'password') scan.hasHiddenPassword = true;
    } else if (isClickable(element)) scan.clickables.push(element);
  }
  return scan;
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

/** It is no honeypot that is shrunk, clipped or shut in a box of no size. */
function hasRoom(field: HTMLInputElement): boolean {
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
