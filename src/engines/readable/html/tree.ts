import type { Spend } from '../limits.ts';
import { Element } from './element.ts';
import {
  BLOCK,
  CELL,
  FOREIGN,
  HEADING,
  LINK,
  LISTED,
  REOPENS,
  SCOPE,
  TABLE,
  TABLE_PART,
  type Tag,
  Tags,
  UNSEEN,
  VOID,
  WAITS,
} from './tags.ts';

/** As in Chromium, elements that are nested deeper become siblings. It also bounds every recursion over the tree. */
const MAX_DEPTH = 512;
const WORK_PER_ELEMENT = 32;
const IN_HEAD = new Set(['title', 'meta', 'link', 'base', 'style', 'script']);

export interface Page {
  root: Element;
  /** The elements of the `LISTED` tags by name, hidden ones included. */
  listed: Map<string, Element[]>;
  /** The names of its attributes. */
  attributes: string[];
}

/** Roles that make an element read as another tag. */
const TAG_OF_ROLE = new Map(
  Object.entries({
    ...{ table: 'table', grid: 'table', treegrid: 'table', row: 'tr', cell: 'td', gridcell: 'td' },
    ...{ columnheader: 'th', rowheader: 'th', main: 'main', navigation: 'nav', complementary: 'aside' },
  }),
);

/** Builds the tree, closing what HTML lets authors leave open. Every step takes constant time. */
export class Tree {
  readonly #tags = new Tags();
  readonly #html = new Element('html', BLOCK, undefined);
  readonly #page: Page = { root: new Element('body', BLOCK, undefined), listed: new Map(), attributes: [] };
  /** The open elements, outermost first, with the depth of the nearest block and whether their end tag has come. */
  readonly #open: { element: Element; tag: Tag; block: number; ended: boolean }[] = [];
  /** The element that was closed last, which the next one follows if they have one parent. */
  #closed: Element | undefined;
  /** Tags that `REOPENS` applies to, which ended with a block. */
  #unended: Tag[] = [];
  readonly #scopes = [-1];
  #top = this.#page.root;
  #tag = this.#tags.get('body');
  #foreign = 0;
  readonly #p = this.#tags.get('p');
  readonly #table = this.#tags.get('table');
  readonly #template = this.#tags.get('template');
  readonly #spend: Spend;

  constructor(spend: Spend) {
    this.#spend = spend;
    this.#html.append(this.#page.root);
    this.#page.root.outer = this.#html;
  }

  /** Starts an element, whose attributes are still to come. */
  begin(spelling: string): Element {
    const tag = this.#tags.get(spelling);
    // Later steps walk up and down from an element, so its depth adds to the work that it is.
    this.#spend(WORK_PER_ELEMENT + this.#open.length);
    // Browsers show whatever follows these, wherever they open and close.
    const outer = tag.name === 'html' ? this.#html : tag.name === 'body' ? this.#page.root : undefined;
    if (!outer) this.#closeImplied(tag);
    if (tag.name === 'body' && this.#open.length === 0) this.#endHead();
    if (tag.traits & TABLE_PART) this.#openImplied(tag);
    if (this.#open.length >= MAX_DEPTH) this.#pop();
    this.#tag = tag;
    return outer ?? new Element(tag.name, tag.traits, this.#top);
  }

  open(element: Element, selfClosing = false): void {
    const tag = this.#tag;
    if (!element.parent || tag.name === 'head') return;
    if (element.mayRemark) this.#readRole(element);
    if (this.#closed?.parent === this.#top) element.previous = this.#closed;
    this.#top.append(element);
    if (element.traits & LISTED && this.#template.open.length === 0) this.#list(element);
    if (tag.traits & SCOPE) this.#scopes.push(this.#open.length);
    if (tag.traits & FOREIGN) this.#foreign++;
    tag.open.push(this.#open.length);
    const block = tag.traits & BLOCK ? this.#open.length : this.#innermostBlock();
    this.#open.push({ element, tag, block, ended: false });
    this.#top = element;
    if (selfClosing || tag.traits & VOID) this.#pop();
  }

  close(spelling: string): void {
    const tag = this.#tags.get(spelling);
    if (tag.traits & REOPENS) this.#unended = this.#unended.filter((each) => each !== tag);
    if (tag.traits & HEADING && this.#top.traits & HEADING) this.#pop();
    else if (tag.traits & TABLE_PART) this.#closeInside(tag, innermost(this.#table));
    else if (tag.traits & TABLE || tag === this.#template) this.#closeInside(tag, -1);
    else if (tag.name === 'br' || (tag === this.#p && tag.open.length === 0)) this.open(this.begin('br'));
    else this.#closeInScope(tag);
  }

  addText(text: string): void {
    if (this.#unended.length > 0 && text.trim() !== '' && !(this.#top.traits & UNSEEN))
      for (const { name } of this.#unended.splice(0)) this.open(this.begin(name));
    this.#top.append(text);
  }

  inForeign(): boolean {
    return this.#foreign > 0;
  }

  isForeign(element: Element): boolean {
    return this.#foreign > 0 || (element.traits & FOREIGN) !== 0;
  }

  finish(attributes: string[]): Page {
    this.#endHead();
    this.#page.attributes = attributes;
    return this.#page;
  }

  /** Moves what came before the page's content to a `<head>`, where selectors expect it. */
  #endHead(): void {
    if (this.#html.children.length > 1) return;
    const { root } = this.#page;
    const head = new Element('head', UNSEEN, undefined);
    const start = root.children.findIndex((child) =>
      typeof child === 'string' ? child.trim() !== '' : !IN_HEAD.has(child.tag),
    );
    head.children = root.children.splice(0, start < 0 ? root.children.length : start);
    const first = root.children.find((child) => typeof child !== 'string');
    if (first) first.previous = undefined;
    else this.#closed = undefined;
    this.#html.children.unshift(head);
    root.previous = head;
  }

  /** Selectors count on the row and the body that a browser puts around cells. */
  #openImplied({ name, traits }: Tag): void {
    if (this.#top.tag === 'table' && (name === 'tr' || traits & CELL)) this.open(this.begin('tbody'));
    if (traits & CELL && /^t(?:body|head|foot)$/.test(this.#top.tag)) this.open(this.begin('tr'));
  }

  #readRole(element: Element): void {
    const role = element.get('role');
    const name = role && !(element.traits & (TABLE | TABLE_PART | VOID | LINK | UNSEEN)) && TAG_OF_ROLE.get(role);
    if (name) {
      element.name = name;
      element.traits = this.#tags.get(name).traits;
    }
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
    const { element, tag, ended } = closed;
    tag.open.pop();
    if (tag.traits & REOPENS && !ended && !this.#unended.includes(tag)) this.#unended.push(tag);
    if (tag.traits & SCOPE) {
      this.#scopes.pop();
      this.#unended.length = 0;
    }
    if (tag.traits & FOREIGN) this.#foreign--;
    this.#closed = element;
    this.#top = parent;
  }
}

/** The depth of the innermost open element of a tag, or -1. */
function innermost({ open }: Tag): number {
  return open.length > 0 ? (open[open.length - 1] as number) : -1;
}
