import { eachChild } from './deep.ts';
import { presenceOf } from './layout.ts';

const HOLDS_A_VALUE = new Set(['select', 'textarea']);
const NAMING_ATTRIBUTES = [
  'title',
  'placeholder',
  'aria-placeholder',
  'data-placeholder',
  'data-tooltip-content',
  'data-tooltip',
  'data-original-title',
  'data-bs-original-title',
  'data-title',
];
const LONGEST_CAPTION = 60;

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

export function ariaName(element: Element): string {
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

const CONTROLS = 'a, button, input, select, textarea, label[for]';

function neighbourOf(node: Node, side: 'previousSibling' | 'nextSibling'): Node | null {
  const isBlank = (each: Node): boolean =>
    each instanceof Element ? each.matches('br, [type=hidden]') : !(each instanceof Text && each.data.trim());
  let other = node[side];
  while (other && isBlank(other)) other = other[side];
  return other;
}

/** Whether nothing runs on into a piece of text. A part of a longer one could be a part of a secret. */
function standsAlone(caption: Node): boolean {
  const isBlock = (node: Node | null): boolean =>
    node instanceof Element && /^(?:block|flex|grid|list-item|table)/.test(getComputedStyle(node).display);
  const ends = (side: 'previousSibling' | 'nextSibling'): boolean => {
    let other = caption[side];
    while (other && !(other instanceof Element) && !other.textContent?.trim()) other = other[side];
    if (!other) return isBlock(caption.parentElement) || caption.parentElement?.localName === 'label';
    return isBlock(other) || (other instanceof Element && other.matches('br, input, select, textarea'));
  };
  return isBlock(caption) || (ends('previousSibling') && ends('nextSibling'));
}

/** What is written beside a field or its box, if that is short and belongs to no other control. */
function captionOf(field: Element): Node | undefined {
  const [before, after] = [neighbourOf(field, 'previousSibling'), neighbourOf(field, 'nextSibling')];
  const box = field.parentElement;
  const isInGrid = box?.localName === 'td' && box.parentElement?.childElementCount !== 2;
  // The words for a checkbox follow it, so those before it are for the one before.
  let caption = field.matches('[type=checkbox], [type=radio]') ? after : (before ?? after);
  if (!before && !after && box && !isInGrid) caption = neighbourOf(box, 'previousSibling');
  if (!caption || (caption.textContent ?? '').trim().length > LONGEST_CAPTION || !standsAlone(caption))
    return undefined;
  if (!(caption instanceof Element)) return caption;
  return caption.matches(CONTROLS) || caption.querySelector(CONTROLS) || presenceOf(caption) !== 'shown'
    ? undefined
    : caption;
}

/** The name of a field: what a person reads beside it, if anything. */
export function fieldName(field: Element, label: HTMLLabelElement | undefined): string {
  const name = wordingOf(label) || ariaName(field) || attributeName(field);
  // The row says what its checkbox is for, and a form's name for it would only be repeated in each.
  if (name || field.matches('td [type=checkbox]')) return name;
  const caption = captionOf(field);
  const written = caption instanceof Element ? wordingOf(caption) : (caption?.textContent?.trim() ?? '');
  return (caption instanceof HTMLLabelElement && written) || field.getAttribute('name') || field.id || written;
}

/** The name that a page gives a control that shows no words. @param parts It and what it shows. */
export function givenIconName(element: Element, parts: Element[]): string {
  const own = ariaName(element) || attributeName(element);
  if (own) return own;
  for (const part of parts) {
    const name = part.getAttribute('alt') || part.getAttribute('aria-label') || part.getAttribute('title');
    if (name) return name;
  }
  const forScreenReaders = piecesOf(element).join('').trim();
  return (/[^\s\p{Co}]/u.test(forScreenReaders) ? forScreenReaders : element.querySelector('title')?.textContent) ?? '';
}
