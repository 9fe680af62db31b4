import { NotQuick } from '../limits.ts';
import { Element, lineOf } from './element.ts';
import {
  BLOCK,
  FOREIGN,
  HEADING,
  LINK,
  LISTED,
  PREFORMATTED,
  SCOPE,
  TABLE,
  TABLE_PART,
  type Tag,
  Tags,
  UNSEEN,
  VOID,
  WAITS,
} from './tags.ts';
import { asksForScripts, StyleSheets, type Visibility, visibilityOf } from './visibility.ts';

/** As in Chromium, elements that are nested deeper become siblings. It also bounds every recursion over the tree. */
const MAX_DEPTH = 512;
const WORK_PER_ELEMENT = 32;

export interface Page {
  root: Element;
  /** The elements of the `LISTED` tags by name, hidden ones included. */
  listed: Map<string, Element[]>;
  /** An element is marked as the root of a client-side template. */
  templated: boolean;
}

/** Roles that make an element read as another tag. */
const TAG_OF_ROLE = new Map(
  Object.entries({
    ...{ table: 'table', grid: 'table', treegrid: 'table', row: 'tr', cell: 'td', gridcell: 'td' },
    ...{ columnheader: 'th', rowheader: 'th', main: 'main', navigation: 'nav', complementary: 'aside' },
  }),
);

/** Builds the tree of visible elements, closing what HTML lets authors leave open. Every step takes constant time. */
export class Tree {
  readonly #tags = new Tags();
  readonly #styles = new StyleSheets();
  readonly #page: Page = { root: new Element('body', BLOCK, undefined), listed: new Map(), templated: false };
  /** The open elements, outermost first, with the depth of the nearest block and whether their end tag has come. */
  readonly #open: { element: Element; tag: Tag; visibility: Visibility; block: number; ended: boolean }[] = [];
  readonly #scopes = [-1];
  #top = this.#page.root;
  #tag = this.#tags.get('body');
  #preformatted = 0;
  #foreign = 0;
  readonly #p = this.#tags.get('p');
  readonly #table = this.#tags.get('table');
  readonly #template = this.#tags.get('template');
  #workLeft: number;

  /** Later steps walk up and down from an element, so its depth adds to the work that it is. */
  constructor(maxWork: number) {
    this.#workLeft = maxWork;
  }

  /** Starts an element, whose attributes are still to come. */
  begin(spelling: string): Element {
    const tag = this.#tags.get(spelling);
    this.#tag = tag;
    this.#workLeft -= WORK_PER_ELEMENT + this.#open.length;
    if (this.#workLeft < 0) throw new NotQuick();
    this.#closeImplied(tag);
    if (this.#open.length >= MAX_DEPTH && !(this.#top.hidden && !this.#top.parent?.hidden)) this.#pop();
    return new Element(tag.name, tag.traits, this.#top);
  }

  open(element: Element, selfClosing = false): void {
    const tag = this.#tag;
    if (element.attributes) this.#readAttributes(element);
    // Browsers show whatever follows these, wherever they open and close.
    if (tag.name === 'html' || tag.name === 'head' || tag.name === 'body') return;
    const visibility = tag.name === 'title' && this.#foreign > 0 ? 'spoken' : visibilityOf(element, this.#styles);
    element.hidden = this.#top.hidden || visibility !== 'shown';
    if (visibility === 'shown') this.#append(element);
    if (element.traits & LISTED && this.#template.open.length === 0) this.#list(element);
    if (tag.traits & SCOPE) this.#scopes.push(this.#open.length);
    if (tag.traits & PREFORMATTED || tag.name === 'textarea') this.#preformatted++;
    if (tag.traits & FOREIGN) this.#foreign++;
    tag.open.push(this.#open.length);
    const block = tag.traits & BLOCK ? this.#open.length : this.#innermostBlock();
    this.#open.push({ element, tag, visibility, block, ended: false });
    this.#top = element;
    if (selfClosing || tag.traits & VOID) this.#pop();
  }

  close(spelling: string): void {
    const tag = this.#tags.get(spelling);
    if (tag.traits & HEADING && this.#top.traits & HEADING) this.#pop();
    else if (tag.traits & TABLE_PART) this.#closeInside(tag, innermost(this.#table));
    else if (tag.traits & TABLE || tag === this.#template) this.#closeInside(tag, -1);
    else if (tag.name === 'br' || (tag === this.#p && tag.open.length === 0)) this.open(this.begin('br'));
    else this.#closeInScope(tag);
  }

  addText(text: string): void {
    const top = this.#top;
    top.append(text);
    top.text += text.length;
    top.ownText += text.length;
  }

  addSpace(): void {
    const { children, traits } = this.#top;
    const last = children.length > 0 ? children[children.length - 1] : undefined;
    const afterBreak = last === undefined ? traits & BLOCK : typeof last !== 'string' && last.traits & BLOCK;
    if (!afterBreak && last !== ' ') this.#top.append(' ');
  }

  keepsWhitespace(): boolean {
    return this.#preformatted > 0;
  }

  inForeign(): boolean {
    return this.#foreign > 0;
  }

  isForeign(element: Element): boolean {
    return this.#foreign > 0 || (element.traits & FOREIGN) !== 0;
  }

  finish(): Page {
    while (this.#open.length > 0) this.#pop();
    this.#page.root.finish();
    return this.#page;
  }

  #append(element: Element): void {
    const { children } = this.#top;
    const last = children.length > 0 ? children[children.length - 1] : '';
    element.apart = typeof last === 'object' && last.text > 1 && isStyled(last) && isStyled(element);
    this.#top.append(element);
  }

  #readAttributes(element: Element): void {
    const role = element.get('role');
    const name = role && !(element.traits & (TABLE | TABLE_PART | VOID | LINK | UNSEEN)) && TAG_OF_ROLE.get(role);
    if (name) {
      element.name = name;
      element.traits = this.#tags.get(name).traits;
    }
    this.#page.templated ||= element.has('templated');
  }

  #list(element: Element): void {
    const name = this.#foreign > 0 ? `svg:${element.name}` : element.name;
    const listed = this.#page.listed.get(name);
    if (listed) listed.push(element);
    else this.#page.listed.set(name, [element]);
  }

  #closeImplied(tag: Tag): void {
    if (tag.traits & BLOCK) {
      // An icon that was left open would swallow the rest of the page.
      if (this.#foreign > 0 && this.#tags.get('foreignobject').open.length === 0)
        this.#closeInScope(this.#tags.get('svg'));
      if (tag.name !== 'noscript') this.#closeInScope(this.#p);
      if (tag.traits & this.#top.traits & HEADING) this.#pop();
    }
    if (!tag.ends) return;
    let floor = innermost(this.#template);
    for (const container of tag.ends.within) floor = Math.max(floor, innermost(container));
    for (const ended of tag.ends.tags) this.#closeInside(ended, floor);
  }

  #closeInScope(tag: Tag): void {
    if (tag.open.length > 0) this.#closeInside(tag, this.#scopes[this.#scopes.length - 1] as number);
  }

  #closeInside(tag: Tag, floor: number): void {
    const depth = innermost(tag);
    const entry = depth > floor ? this.#open[depth] : undefined;
    if (!entry) return;
    entry.ended = true;
    if (tag.traits & WAITS && this.#innermostBlock() > depth && this.#top.name !== 'p') return;
    while (this.#open.length > depth || (this.#open.length > 0 && this.#open[this.#open.length - 1]?.ended))
      this.#pop();
  }

  #innermostBlock(): number {
    return this.#open.length > 0 ? (this.#open[this.#open.length - 1]?.block ?? -1) : -1;
  }

  #pop(): void {
    const closed = this.#open.pop();
    const parent = closed?.element.parent;
    if (!closed || !parent) return;
    const { element, tag, visibility } = closed;
    tag.open.pop();
    if (tag.traits & SCOPE) this.#scopes.pop();
    if (tag.traits & PREFORMATTED || tag.name === 'textarea') this.#preformatted--;
    if (tag.traits & FOREIGN) this.#foreign--;
    if (tag.name === 'style') this.#styles.add(element);
    element.finish();
    const isShown = visibility === 'shown';
    if (visibility === 'spoken') parent.spoken ||= lineOf(element);
    else if (isShown && asksForScripts(element)) parent.children.pop();
    else if (isShown) parent.count(element);
    if (isShown) parent.spoken ||= element.spoken;
    this.#top = parent;
  }
}

/** The depth of the innermost open element of a tag, or -1. */
function innermost({ open }: Tag): number {
  return open.length > 0 ? (open[open.length - 1] as number) : -1;
}

function isStyled({ className, href, name }: Element): boolean {
  return className !== '' || href !== undefined || name === 'label' || name === 'time';
}
