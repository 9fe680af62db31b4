import { oneLine } from '../escape.ts';
import { BLOCK, HEADING, LINK, PREFORMATTED } from './tags.ts';

/** The attributes that reading uses, apart from `class`, `id` and `href`. The parser skips all others. */
export const ATTRIBUTES = [
  ...(['action', 'alt', 'aria-hidden', 'aria-label', 'autocomplete', 'checked', 'colspan', 'content'] as const),
  ...(['datetime', 'formaction', 'hidden', 'http-equiv', 'itemprop', 'max', 'media', 'multiple', 'name'] as const),
  ...(['open', 'placeholder', 'property', 'rel', 'role', 'rowspan', 'selected', 'src', 'start', 'style'] as const),
  ...(['title', 'type', 'value', 'templated', 'animated'] as const),
];

const SHORTEST_SENTENCE = 70;

export type Attribute = (typeof ATTRIBUTES)[number];

/** Text has its whitespace collapsed, except where it is preformatted. */
export type Child = Element | string;

/** An element, with the totals that the parser adds up as it closes each one. Hidden children are left out. */
export class Element {
  name: string;
  traits: number;
  readonly parent: Element | undefined;
  children: Child[] = [];
  className = '';
  id = '';
  href: string | undefined = undefined;
  /** Names and values in turn: elements have so few that a search beats a table. */
  attributes: string[] | undefined = undefined;
  /** It, or something around it, is not shown. */
  hidden = false;
  /** It directly follows another styled element, so a style sheet most likely sets the two apart. */
  apart = false;
  /** Text that only screen readers get, which names a link or button that has no other. */
  spoken = '';
  /** The traits of everything inside it. */
  holds = 0;
  /** Characters of text inside it, and how many of them are in links. */
  text = 0;
  linkText = 0;
  /** The same, without the blocks inside it. */
  ownText = 0;
  ownLinkText = 0;
  /** How much of its text is in sentences, as against labels and links. */
  prose = 0;

  constructor(name: string, traits: number, parent: Element | undefined) {
    this.name = name;
    this.traits = traits;
    this.parent = parent;
  }

  get(name: Attribute): string | undefined {
    const { attributes } = this;
    if (attributes)
      for (let at = 0; at < attributes.length; at += 2) if (attributes[at] === name) return attributes[at + 1];
    return undefined;
  }

  /** Its first class, which as a rule says what it is, while the others say how it looks. */
  get kind(): string {
    const end = this.className.indexOf(' ');
    return end < 0 ? this.className : this.className.slice(0, end);
  }

  has(name: Attribute): boolean {
    return this.get(name) !== undefined;
  }

  /** An attribute whose value is a keyword, in lower case; empty when it is absent. */
  keyword(name: Attribute): string {
    return this.get(name)?.trim().toLowerCase() ?? '';
  }

  /** Most elements have one child, and the first push to an empty array would reserve room for seventeen. */
  append(child: Child): void {
    if (this.children.length === 0) this.children = [child];
    else this.children.push(child);
  }

  /** Completes the totals once all the children are counted. */
  finish(): void {
    if (this.traits & LINK && this.href !== undefined) {
      this.linkText = this.text;
      this.ownLinkText = this.ownText;
      this.prose = 0;
    } else if (this.name === 'select') this.text = this.ownText = 0;
    else if (this.traits & BLOCK && this.#isSentence()) this.prose += this.ownText;
  }

  #isSentence(): boolean {
    if (this.ownLinkText > this.ownText * 0.6 || this.traits & HEADING) return false;
    return (
      this.ownText >= SHORTEST_SENTENCE ||
      (this.name === 'p' && this.ownText >= 25) ||
      (this.traits & PREFORMATTED) !== 0
    );
  }

  /** Adds a finished child to the totals. */
  count(child: Element): void {
    this.holds |= child.traits | child.holds;
    this.text += child.text;
    this.linkText += child.linkText;
    this.prose += child.prose;
    if (child.traits & BLOCK) return;
    this.ownText += child.ownText;
    this.ownLinkText += child.ownLinkText;
  }
}

/** The text inside an element, as it is. */
export function textOf(element: Element): string {
  let text = '';
  for (const child of element.children) text += typeof child === 'string' ? child : textOf(child);
  return text;
}

/** The text inside an element, on one line. */
export function lineOf(element: Element): string {
  return oneLine(textOf(element));
}

/** The outermost elements inside `element` that pass the test, in order. */
export function findAll(element: Element, test: (inner: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of element.children) {
    if (typeof child === 'string') continue;
    if (test(child)) found.push(child);
    else findAll(child, test, found);
  }
  return found;
}

/** The nearest element around `element` with that name. */
export function closest(element: Element, name: string): Element | undefined {
  let outer = element.parent;
  while (outer && outer.name !== name) outer = outer.parent;
  return outer;
}

/** Whether `inner` is `outer` or lies inside it. */
export function contains(outer: Element, inner: Element | undefined): boolean {
  return inner !== undefined && (inner === outer || contains(outer, inner.parent));
}

/** The text or the prose of several elements. */
export function total(elements: Element[], measure: 'text' | 'prose'): number {
  return elements.reduce((sum, element) => sum + element[measure], 0);
}

/** The text or the prose of the elements that come before this one on the page. */
export function totalBefore(element: Element, measure: 'text' | 'prose'): number {
  const { parent } = element;
  if (!parent) return 0;
  const earlier = parent.children
    .slice(0, parent.children.indexOf(element))
    .filter((child) => typeof child !== 'string');
  return totalBefore(parent, measure) + total(earlier, measure);
}
