import { releaseSpaces } from '../../meaning/white-space.ts';
import { headingBlock, listBlock, textBlock } from '../blocks.ts';
import type { Block } from '../document.ts';
import { escapeLineStart } from '../escape.ts';
import { joinLines } from './inline.ts';

/** Lists and quotations that are nested deeper are not indented further. */
const LONGEST_INDENT = 24;
const PARAGRAPH_BREAK = /\n ?\n/;

/** Collects running Markdown into blocks, with the markers and indentation of the lists and quotations around it. */
export class Flow {
  readonly blocks: Block[] = [];
  /** The paragraph so far. */
  line = '';
  /** The target of a link around several blocks, until a line has taken it. */
  link: { target: string; waitsForHeading: boolean } | undefined;
  #indent = '';
  /** What starts the next line in place of the indentation, when it is the first of a list item. */
  #marker: string | undefined;
  #itemDepth = 0;
  #items: string[] | undefined;

  endParagraph(): void {
    const { line } = this;
    if (line === '') return;
    this.line = '';
    for (const paragraph of line.includes('\n') ? line.split(PARAGRAPH_BREAK) : [line]) {
      const text = joinLines(paragraph, '\n');
      if (text !== '') this.#addLines(this.#linked(text, false).split('\n').map(escapeLineStart));
    }
  }

  addHeading(level: number, label: string): void {
    if (label === '') return;
    const text = this.#linked(label, true);
    if (this.#indent === '') this.add(headingBlock(level, releaseSpaces(text)));
    else this.#addLines([escapeLineStart(text)]);
  }

  /** Adds a block that is never indented, such as a table. A list around it goes on after it. */
  add(block: Block): void {
    this.#items = undefined;
    this.blocks.push(block);
  }

  /** Writes a list item, with a marker such as `- ` or `3. `. */
  item(marker: string, write: () => void): void {
    this.#marker = (this.#marker ?? this.#indent).slice(0, LONGEST_INDENT) + marker;
    this.#itemDepth++;
    this.#indented(' '.repeat(marker.length), write);
    this.#itemDepth--;
    this.#marker = undefined;
  }

  quote(write: () => void): void {
    this.#indented('> ', write);
  }

  endList(): void {
    if (this.#itemDepth === 0) this.#items = undefined;
  }

  #indented(prefix: string, write: () => void): void {
    const outer = this.#indent;
    if (outer.length < LONGEST_INDENT) this.#indent += prefix;
    write();
    this.endParagraph();
    this.#indent = outer;
  }

  #linked(text: string, isHeading: boolean): string {
    const { link } = this;
    if (!link || (link.waitsForHeading && !isHeading) || text.includes('](')) return text;
    this.link = undefined;
    return `[${joinLines(text, ' ')}](${link.target})`;
  }

  #addLines(lines: string[]): void {
    const text = releaseSpaces((this.#marker ?? this.#indent) + lines.join(`\n${this.#indent}`));
    if (this.#itemDepth === 0) this.add(textBlock(text));
    else if (!this.#items) {
      const items = [text];
      this.add(listBlock(items));
      this.#items = items;
    } else if (this.#marker) this.#items.push(text);
    else this.#items[this.#items.length - 1] += `\n${text}`;
    this.#marker = undefined;
  }
}
