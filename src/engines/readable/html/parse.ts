import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { ATTRIBUTES, type Element } from './element.ts';
import { SOURCE } from './tags.ts';
import { type Page, Tree } from './tree.ts';

const KEPT = new Map<string, string>(['class', 'id', 'href', ...ATTRIBUTES].map((name) => [name, name]));
for (const mark of ['ng-app', 'data-ng-app', 'ng-cloak', 'v-cloak']) KEPT.set(mark, 'templated');
for (const mark of ['data-w-id', 'data-aos', 'data-animate', 'data-wow-delay']) KEPT.set(mark, 'animated');
const SOURCE_ENDS = new Map<string, RegExp>();
const ignore = (): void => {};

/**
 * Parses a page in one pass. It listens to htmlparser2's tokenizer, which reports offsets, so the attributes that
 * reading ignores are never decoded and scripts are jumped over. That pays for the rest of the conversion.
 */
export function parsePage(html: string, maxWork: number): Page {
  return new PageParser(html, new Tree(maxWork)).parse();
}

class PageParser implements TokenizerCallbacks {
  readonly #html: string;
  readonly #tree: Tree;
  readonly #tokenizer = new Tokenizer({ decodeEntities: false }, this);
  /** What the tokenizer is reading: the page from `#offset` on. */
  #rest = '';
  #offset = 0;
  #element!: Element;
  #attribute: string | undefined;
  #value = '';

  constructor(html: string, tree: Tree) {
    this.#tree = tree;
    this.#html = html;
  }

  parse(): Page {
    do {
      this.#rest = this.#html.slice(this.#offset);
      this.#tokenizer.reset();
      this.#tokenizer.write(this.#rest);
    } while (!this.#tokenizer.running);
    this.#tokenizer.end();
    return this.#tree.finish();
  }

  onopentagname(start: number, end: number): void {
    this.#element = this.#tree.begin(this.#rest.slice(start, end));
  }

  onattribname(start: number, end: number): void {
    const name = this.#rest.slice(start, end);
    this.#attribute = KEPT.get(name) ?? KEPT.get(name.toLowerCase());
    this.#value = '';
  }

  onattribdata(start: number, end: number): void {
    if (this.#attribute) this.#value = this.#rest.slice(start, end);
  }

  onattribend(): void {
    const name = this.#attribute;
    if (!name) return;
    const element = this.#element;
    const value = this.#value.includes('&') ? decodeHTMLAttribute(this.#value) : this.#value;
    if (name === 'class') element.className ||= value;
    else if (name === 'href') element.href ??= value;
    else if (name === 'id') element.id ||= value;
    else if (element.attributes) element.attributes.push(name, value);
    else element.attributes = [name, value];
  }

  onopentagend(end: number): void {
    this.#tree.open(this.#element);
    if (this.#element.traits & SOURCE) this.#jumpOverSource(this.#offset + end + 1);
  }

  onselfclosingtag(end: number): void {
    if (this.#tree.isForeign(this.#element)) this.#tree.open(this.#element, true);
    else this.onopentagend(end);
  }

  onclosetag(start: number, end: number): void {
    this.#tree.close(this.#rest.slice(start, end));
  }

  ontext(start: number, end: number): void {
    const source = this.#rest;
    if (this.#tree.keepsWhitespace()) this.#tree.addText(decodeText(source.slice(start, end)));
    else if (isBlank(source, start, end)) this.#tree.addSpace();
    else this.#tree.addText(tidy(source.slice(start, end)));
  }

  isInForeignContext(): boolean {
    return this.#tree.inForeign();
  }

  #jumpOverSource(start: number): void {
    const { name, children } = this.#element;
    const endTag = SOURCE_ENDS.get(name) ?? new RegExp(`</${name}[\\s/>]`, 'gi');
    SOURCE_ENDS.set(name, endTag);
    endTag.lastIndex = start;
    this.#offset = endTag.exec(this.#html)?.index ?? this.#html.length;
    if (name !== 'iframe') children.push(this.#html.slice(start, this.#offset));
    this.#tokenizer.pause();
  }

  onattribentity = ignore;
  oncdata = ignore;
  oncomment = ignore;
  ondeclaration = ignore;
  onend = ignore;
  onprocessinginstruction = ignore;
  ontextentity = ignore;
}

function isBlank(source: string, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (source.charCodeAt(at) > 32) return false;
  return true;
}

const UNTIDY = /[^ -%'-~\u00a1-\u00ac\u00ae-\u1fff\u2010-\u2027\u3001-\ud7ff]| {2}/;
const SPACING = /\s{2,}|[^\S ]/g;
/** Controls, soft hyphens, zero-width spaces and Unicode tags: nobody sees them, and they can split a secret. */
const INVISIBLE = /[^\P{Cc}\s]|[\u00ad\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu;

function decodeText(source: string): string {
  return decodeHTML(source).replace(INVISIBLE, '');
}

function tidy(source: string): string {
  return UNTIDY.test(source) ? decodeText(source).replace(SPACING, ' ') : source;
}
