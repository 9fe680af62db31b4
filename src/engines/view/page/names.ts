import { nameInSet } from '../../meaning/icons.ts';
import { eachChild } from './deep.ts';
import { presenceOf } from './layout.ts';
import { markupOf } from './meaning.ts';

const HOLDS_A_VALUE = new Set(['select', 'textarea']);
const NAMING_ATTRIBUTES = [
  'title',
  'placeholder',
  'aria-placeholder',
  'data-placeholder',
  'data-tooltip-content',
  'data-tooltip',
];

/** The visible text inside an element, piece by piece, without the values of its fields. */
export function piecesOf(element: Element, pieces: string[] = []): string[] {
  eachChild(element, (child) => {
    if (child instanceof Text) pieces.push(child.data);
    else if (child instanceof Element && !HOLDS_A_VALUE.has(child.localName) && presenceOf(child) === 'shown') {
      piecesOf(child, pieces);
    }
  });
  return pieces;
}

/** The label of each control. `control.labels` searches the whole document every time it is asked. */
export class Labels {
  readonly #byRoot = new Map<Node, Map<Element, HTMLLabelElement>>();

  of(control: Element): HTMLLabelElement | undefined {
    const root = control.getRootNode() as Document | ShadowRoot;
    let labels = this.#byRoot.get(root);
    if (!labels) {
      labels = new Map();
      for (const label of root.querySelectorAll('label')) {
        if (label.control && !labels.has(label.control) && (label.textContent.trim() || pictureIn(label)))
          labels.set(label.control, label);
      }
      this.#byRoot.set(root, labels);
    }
    return labels.get(control);
  }
}

function wordingOf(label: Element | null | undefined): string {
  if (!label) return '';
  return (label.checkVisibility() ? piecesOf(label).join('') : label.textContent).trim() || pictureIn(label);
}

/** A label may be an icon alone, such as a magnifying glass. */
function pictureIn(label: Element): string {
  return label.querySelector('img[alt]')?.getAttribute('alt')?.trim() ?? '';
}

function ariaName(element: Element): string {
  const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const root = element.getRootNode() as Document | ShadowRoot;
  const named = ids.map((id) => wordingOf(root.getElementById(id))).join(' ');
  return named.trim() || (element.getAttribute('aria-label')?.trim() ?? '');
}

function attributeName(element: Element): string {
  for (const attribute of NAMING_ATTRIBUTES) {
    const value = element.getAttribute(attribute)?.trim();
    if (value) return value;
  }
  return '';
}

/** The name of a field: what a person reads beside it, if anything. */
export function fieldName(field: Element, label: HTMLLabelElement | undefined): string {
  const name = wordingOf(label) || ariaName(field) || attributeName(field);
  // The row says what its checkbox is for, and a form's name for it would only be repeated in each.
  return name || (field.matches('td [type=checkbox]') ? '' : field.getAttribute('name') || field.id);
}

/** A name for a link or button that shows no words. */
export function iconName(element: Element): string {
  const own = ariaName(element) || attributeName(element);
  if (own) return own;
  const parts = [element, ...element.querySelectorAll('*')].filter((part) => part.checkVisibility());
  for (const part of parts) {
    const name = part.getAttribute('alt') || part.getAttribute('aria-label') || part.getAttribute('title');
    if (name) return name;
  }
  const forScreenReaders = piecesOf(element).join('').trim() || element.querySelector('svg > title')?.textContent;
  const drawn = [...parts, ...element.querySelectorAll('use')];
  return forScreenReaders || (drawn.map((part) => nameInSet(markupOf(part))).find(Boolean) ?? '');
}
