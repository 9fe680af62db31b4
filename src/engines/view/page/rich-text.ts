import type { Span } from '../../../core/redact/span.ts';
import { eachChild } from './deep.ts';

/** A stretch of a text node that reads as it is written, character for character. */
interface Run {
  node: Text;
  offset: number;
  /** Where it starts in the whole text. */
  start: number;
  length: number;
}

/** Editors hold their caret in place with characters that have no width. */
const KEPT_RUNS = /[^\u200b\ufeff]+/g;
const COLLAPSED_RUNS = /[ \t\r\n]+|[^ \t\r\n\u200b\ufeff]+/g;
const SPACE = /^[ \t\r\n]/;

/** The text that an element shows, with a line for each block, and the way back from it to the nodes. */
export class RichText {
  text = '';
  readonly #root: Element;
  readonly #leftOut: string;
  readonly #runs: Run[] = [];
  /** What stands between the text so far and any that follows. */
  #owed = '';
  /** The breaks since the last text that make a line of their own. */
  #brokenLines = '';

  constructor(root: Element, leftOut = '') {
    this.#root = root;
    this.#leftOut = `script, style, textarea, select${leftOut && `, ${leftOut}`}`;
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
    const point = (run: Run, at: number): [Node, number] => [
      run.node,
      run.offset + Math.min(Math.max(at - run.start, 0), run.length),
    ];
    range.setEnd(...point(last, end));
    // A passage that starts with a line break starts at the end of the line before.
    const first = this.#runs.findLast((run) => run.start <= start);
    if (first && start < end) range.setStart(...point(first, start));
    else range.collapse();
    return range;
  }

  #visit(element: Element): void {
    const { display, visibility, whiteSpaceCollapse } = getComputedStyle(element);
    if (display === 'none' || (element !== this.#root && element.matches(this.#leftOut))) return;
    if (element.localName === 'br') {
      this.#owed = `${this.#owed.replace(/[ \t]/, '')}\n`;
      this.#brokenLines = this.#owed;
      return;
    }
    const edge = display === 'table-cell' ? '\t' : /^(?:inline|contents|ruby)/.test(display) ? '' : '\n';
    this.#part(edge);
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
      if (this.text !== '') this.text += this.#owed;
      this.#owed = this.#brokenLines = '';
      this.#runs.push({ node, offset: index, start: this.text.length, length: words.length });
      this.text += words.replaceAll('\u00a0', ' ');
    }
  }
}
