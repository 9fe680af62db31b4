import { decodeHTMLAttribute } from 'entities/decode';
import type { Emphasis } from '../../meaning/emphasis.ts';
import { withoutInvisible } from '../../meaning/white-space.ts';
import { oneLine } from '../escape.ts';
import { ASIDE, BLOCK, HEADING, LINK, PREFORMATTED } from './tags.ts';

const SHORTEST_SENTENCE = 70;

/** Text is as the source has it until `show` has decoded it, and left only the white space that a person sees. */
export type Child = Element | string;

/** An element. Once `show` has been over it, its hidden children are left out and its totals are added up. */
export class Element {
  readonly tag: string;
  /** Its tag, or the one that its role stands for. */
  name: string;
  traits: number;
  parent: Element | undefined;
  /** Its parent and the element before it as selectors see them: in the source, and with `<html>` around the root. */
  outer: Element | undefined;
  previous: Element | undefined = undefined;
  children: Child[] = [];
  className = '';
  id = '';
  href: string | undefined = undefined;
  /** Names and values in turn, the values not yet decoded: elements have so few that a search beats a table. */
  attributes: string[] | undefined = undefined;
  /** It has a role, a style, or another attribute that says something of its text. */
  mayRemark = false;
  /** It, or something around it, is not shown. */
  hidden = true;
  /** A gap sets it off from what comes before it. */
  apart = false;
  emphasis: Emphasis | undefined = undefined;
  /** What a style sheet makes of it in a table. */
  tableRole: string | undefined = undefined;
  /** It keeps its white space, in a font for code. */
  isCode = false;
  /** The word for an icon in it, which names a link or button that has no other. */
  icon = '';
  /** Text that only screen readers get, which names such a link sooner. For an `ASIDE`, its words. */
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
    this.tag = this.name = name;
    this.traits = traits;
    this.outer = this.parent = parent;
  }

  get(name: string): string | undefined {
    if (name === 'href') return this.href;
    const { attributes } = this;
    if (!attributes) return undefined;
    for (let at = 0; at < attributes.length; at += 2) {
      if (attributes[at] !== name) continue;
      const value = attributes[at + 1] as string;
      return value.includes('&') ? decodeHTMLAttribute(value) : value;
    }
    return undefined;
  }

  /** Its first class, which as a rule says what it is, while the others say how it looks. */
  get kind(): string {
    const end = this.className.indexOf(' ');
    return end < 0 ? this.className : this.className.slice(0, end);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  /** An attribute whose value is a keyword, in lower case; empty when it is absent. */
  keyword(name: string): string {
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

/** Words that are in no text node: an icon's, a style sheet's, a state or a whole value. They are not masked yet. */
export function asideOf(parent: Element, words: string): Element {
  const aside = new Element('#aside', ASIDE, parent);
  aside.spoken = withoutInvisible(words);
  return aside;
}
