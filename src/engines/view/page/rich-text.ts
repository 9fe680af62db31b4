import type { Span } from '../../../core/redact/span.ts';
import { deepClosest, deepParent, eachChild } from './deep.ts';

/** A stretch of a text node that reads as it is written, character for character, or the word for a picture. */
interface Run {
  node: Text | Element;
  offset: number;
  /** Where it starts in the whole text. */
  start: number;
  length: number;
}

/** Editors hold their caret in place with characters that have no width. */
const KEPT_RUNS = /[^\u200b\u2060\ufeff]+/g;
const COLLAPSED_RUNS = /[ \t\r\n]+|[^ \t\r\n\u200b\u2060\ufeff]+/g;
/** What an editor holds besides text, by the word that stands for it. An editor's own blank pictures have no source. */
const EMBEDDED: Record<string, string> = { img: '[image]', video: '[video]', audio: '[audio]', iframe: '[frame]' };
const SPACE = /^[ \t\r\n]/;

/** The text that an element shows, with a line for each block, and the way back from it to the nodes. */
export class RichText {
  text = '';
  readonly #root: Element;
  readonly #leftOut: string;
  readonly #isEditor: boolean;
  readonly #runs: Run[] = [];
  /** What stands between the text so far and any that follows. */
  #owed = '';
  /** The breaks since the last text that make a line of their own. */
  #brokenLines = '';

  constructor(root: Element, leftOut = '') {
    this.#root = root;
    this.#isEditor = root instanceof HTMLElement && root.isContentEditable;
    this.#leftOut = `script, style, textarea, select, [data-mce-bogus=all]${leftOut && `, ${leftOut}`}`;
    this.#visit(root);
    // The last break of all only gives its line a height.
    if (this.text !== '') this.text = (this.text + this.#brokenLines).replace(/\n$/, '');
  }

  /** The nodes behind a stretch of the text. */
  rangeOf({ start, end }: Span): Range {
    const range = new Range();
    const endsLine = start < end && this.text[end - 1] === '\n';
    const last = this.#runs.findLast((run) => run.start < end || (endsLine && run.start === end)) ?? this.#runs[0];
    if (!last) {
      range.selectNodeContents(this.#root);
      return range;
    }
    const point = ({ node, offset, start: from, length }: Run, at: number): [Node, number] => {
      if (node instanceof Text) return [node, offset + Math.min(Math.max(at - from, 0), length)];
      const parent = node.parentNode as Node;
      return [parent, [...parent.childNodes].indexOf(node) + (at > from ? 1 : 0)];
    };
    range.setEnd(...point(last, end));
    // A passage that starts with a line break starts at the end of the line before.
    const first = this.#runs.findLast((run) => run.start <= start);
    if (first && start < end) range.setStart(...point(first, start));
    else range.collapse();
    return range;
  }

  /** Where in the text an element's own stands. */
  spanOf(element: Element): Span {
    const own = this.#runs.filter(({ node }) => deepClosest(deepParent(node), (each) => each === element));
    const last = own.at(-1);
    return { start: own[0]?.start ?? 0, end: last ? last.start + last.length : 0 };
  }

  #visit(element: Element): void {
    const { display, position, visibility, whiteSpaceCollapse } = getComputedStyle(element);
    // An editor parks the text for a selected picture out of sight.
    const isParked = this.#isEditor && position === 'fixed';
    if (display === 'none' || (element !== this.#root && (isParked || element.matches(this.#leftOut)))) return;
    if (element.localName === 'br') {
      this.#owed = `${this.#owed.replace(/[ \t]/, '')}\n`;
      this.#brokenLines = this.#owed;
      return;
    }
    const edge = display === 'table-cell' ? '\t' : /^(?:inline|contents|ruby)/.test(display) ? '' : '\n';
    this.#part(edge);
    const word = this.#isEditor && element.hasAttribute('src') ? EMBEDDED[element.localName] : undefined;
    if (word) this.#write(element, 0, word);
    eachChild(element, (child) => {
      if (child instanceof Element) this.#visit(child);
      else if (child instanceof Text && visibility === 'visible') this.#add(child, whiteSpaceCollapse === 'collapse');
    });
    this.#part(edge);
  }

  #part(edge: string): void {
    if (edge !== '' && !this.#owed.includes('\n')) this.#owed = edge;
  }

  #add(node: Text, isCollapsed: boolean): void {
    for (const { 0: words, index } of node.data.matchAll(isCollapsed ? COLLAPSED_RUNS : KEPT_RUNS)) {
      if (isCollapsed && SPACE.test(words)) {
        if (this.#owed === '' && this.text !== '')
          this.#runs.push({ node, offset: index, start: this.text.length, length: 1 });
        this.#owed ||= ' ';
        continue;
      }
      this.#write(node, index, words);
    }
  }

  #write(node: Run['node'], offset: number, words: string): void {
    if (this.text !== '') this.text += this.#owed;
    this.#owed = this.#brokenLines = '';
    this.#runs.push({ node, offset, start: this.text.length, length: words.length });
    this.text += words.replaceAll('\u00a0', ' ');
  }
}
