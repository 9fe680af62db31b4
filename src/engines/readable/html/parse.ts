import { decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { mayRemark } from '../../meaning/remarks.ts';
import type { Spend } from '../limits.ts';
import type { Element } from './element.ts';
import { SOURCE } from './tags.ts';
import { type Page, Tree } from './tree.ts';

const CDATA = '<![CDATA[';
const SOURCE_ENDS = new Map<string, RegExp>();
/** A script that writes `<!-- <script>` does not end at the `</script>` that goes with it. */
const IN_SCRIPT = /<!--|-->|<(\/?)script[\s/>]/gi;

const ignore = (): void => {};

/**
 * Parses a page in one pass. It listens to htmlparser2's tokenizer, which reports offsets, so nothing is decoded before
 * it is wanted and scripts are jumped over. That pays for the rest of the conversion.
 */
export function parsePage(html: string, spend: Spend): Page {
  return new PageParser(html, new Tree(spend)).parse();
}

class PageParser implements TokenizerCallbacks {
  readonly #html: string;
  readonly #tree: Tree;
  readonly #tokenizer = new Tokenizer({ decodeEntities: false }, this);
  /** The attributes so far, by their spelling. */
  readonly #attributes = new Map<string, { name: string; mayRemark: boolean }>();
  /** What the tokenizer is reading: the page from `#offset` on. */
  #rest = '';
  #offset = 0;
  #element!: Element;
  #attribute = '';
  #value = '';

  constructor(html: string, tree: Tree) {
    this.#tree = tree;
    this.#html = html;
  }

  parse(): Page {
    // The tokenizer takes this for XML's section everywhere. To a browser it is a comment up to the next `>`.
    const tokenized = this.#html.replaceAll(CDATA, '<!?CDATA[');
    do {
      this.#rest = this.#html.slice(this.#offset);
      this.#tokenizer.reset();
      this.#tokenizer.write(tokenized.slice(this.#offset));
    } while (!this.#tokenizer.running);
    this.#tokenizer.end();
    return this.#tree.finish(Array.from(this.#attributes.values(), ({ name }) => name));
  }

  onopentagname(start: number, end: number): void {
    this.#element = this.#tree.begin(this.#rest.slice(start, end));
  }

  onattribname(start: number, end: number): void {
    const spelling = this.#rest.slice(start, end);
    let attribute = this.#attributes.get(spelling);
    if (!attribute) {
      attribute = { name: spelling.toLowerCase(), mayRemark: mayRemark(spelling.toLowerCase()) };
      this.#attributes.set(spelling, attribute);
    }
    this.#attribute = attribute.name;
    this.#element.mayRemark ||= attribute.mayRemark;
    this.#value = '';
  }

  onattribdata(start: number, end: number): void {
    this.#value = this.#rest.slice(start, end);
  }

  onattribend(): void {
    const element = this.#element;
    const name = this.#attribute;
    const value = this.#value;
    if (name === 'class') element.className ||= decoded(value);
    else if (name === 'href') element.href ??= decoded(value);
    else if (name === 'id') element.id ||= decoded(value);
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
    this.#tree.addText(this.#rest.slice(start, end));
  }

  /** Only in SVG and MathML is there such a thing as a CDATA section. */
  oncomment(start: number): void {
    const at = this.#offset + start - 2;
    if (!this.#tree.inForeign() || !this.#html.startsWith(CDATA, at)) return;
    const end = this.#html.indexOf(']]>', at);
    this.#tree.addText(this.#html.slice(at + CDATA.length, end < 0 ? undefined : end).replaceAll('&', '&amp;'));
    this.#offset = end < 0 ? this.#html.length : end + 3;
    this.#tokenizer.pause();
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
    if (name === 'script' && this.#html.slice(start, this.#offset).includes('<!--'))
      this.#offset = endOfScript(this.#html, start);
    if (name !== 'iframe') children.push(this.#html.slice(start, this.#offset));
    this.#tokenizer.pause();
  }

  onattribentity = ignore;
  oncdata = ignore;
  ondeclaration = ignore;
  onend = ignore;
  onprocessinginstruction = ignore;
  ontextentity = ignore;
}

function decoded(value: string): string {
  return value.includes('&') ? decodeHTMLAttribute(value) : value;
}

function endOfScript(html: string, start: number): number {
  let state: 'plain' | 'comment' | 'inner' = 'plain';
  IN_SCRIPT.lastIndex = start;
  for (let found = IN_SCRIPT.exec(html); found; found = IN_SCRIPT.exec(html)) {
    const [sign, slash] = found;
    if (slash && state !== 'inner') return found.index;
    if (sign === '-->') state = 'plain';
    else if (slash || (sign === '<!--' && state === 'plain')) state = 'comment';
    else if (slash === '' && state === 'comment') state = 'inner';
    if (sign === '<!--') IN_SCRIPT.lastIndex -= 2;
  }
  return html.length;
}
