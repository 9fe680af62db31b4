import { releaseSpaces, trimLoose } from '../meaning/white-space.ts';
import { codeBlock, headingBlock, listBlock, tableBlock } from '../readable/blocks.ts';
import type { Block } from '../readable/document.ts';
import { escapeLineStart } from '../readable/escape.ts';
import { Mark } from './outline.ts';

interface OpenTable {
  rows: string[][];
  /** Whether the first row has a cell that is no header. */
  startsWithData: boolean;
  inCell: boolean;
  /** Frames in its cells, which follow the table. */
  after: Block[];
}

/** Gathers Markdown and the marks between it into blocks. */
export class BlockWriter {
  readonly #blocks: Block[] = [];
  #lines: string[] = [];
  #line = '';
  #isSpaced = true;
  #bullet = '';
  #heading = 0;
  #table: OpenTable | undefined;
  /** Text inside `<pre>` is written unescaped, and keeps its spaces. */
  isPreformatted = false;

  write(markdown: string): void {
    if (markdown === '') return;
    this.#line += this.#isSpaced && markdown[0] === ' ' && !this.isPreformatted ? markdown.slice(1) : markdown;
    this.#isSpaced = markdown.endsWith(' ');
  }

  /** Writes a control, set off from the words before it. */
  writeControl(markdown: string): void {
    this.write(this.#isSpaced || this.isPreformatted ? markdown : ` ${markdown}`);
  }

  mark(mark: number): void {
    if (this.isPreformatted) this.#markInCode(mark);
    else if (mark === Mark.gap) this.write(' ');
    else if (this.#table) this.#markInTable(this.#table, mark);
    else if (this.#heading > 0 && mark <= Mark.wrap) this.write(' ');
    else this.#markInProse(mark);
  }

  /** Inserts the blocks of a frame. */
  embed(blocks: Block[]): void {
    if (!this.#table) this.#endLines();
    for (const block of blocks) (this.#table?.after ?? this.#blocks).push(block);
  }

  finish(): Block[] {
    this.#endLines();
    return this.#blocks;
  }

  #take(): string {
    const line = releaseSpaces(trimLoose(this.#line));
    [this.#line, this.#isSpaced] = ['', true];
    return line;
  }

  #endLine(): void {
    const line = this.#take();
    if (line === '') return;
    if (this.#heading > 0) {
      this.#endLines();
      this.#blocks.push(headingBlock(Math.min(this.#heading, 6), line));
    } else this.#lines.push(this.#bullet + escapeLineStart(line));
    this.#bullet = '';
  }

  #endLines(): void {
    this.#endLine();
    if (this.#lines.length > 0) this.#blocks.push(listBlock(this.#lines));
    this.#lines = [];
  }

  #markInProse(mark: number): void {
    if (mark === Mark.table || mark === Mark.preformatted) this.#endLines();
    else this.#endLine();
    if (mark === Mark.item) this.#bullet = '- ';
    else if (mark === Mark.itemEnd) this.#bullet = '';
    else if (mark === Mark.dialog) this.#lines.push('Dialog:');
    else if (mark === Mark.preformatted) this.isPreformatted = true;
    else if (mark === Mark.table) this.#table = { rows: [], startsWithData: false, inCell: false, after: [] };
    else if (mark >= Mark.heading) this.#heading = mark - Mark.heading;
  }

  #markInCode(mark: number): void {
    // The number of a line stands in a box of its own.
    if (mark === Mark.gap && /(?:^|\n)\d{1,6}$/.test(this.#line.slice(-8))) this.#line += ' ';
    if (mark === Mark.wrap || (mark === Mark.line && this.#line.at(-1) !== '\n')) this.#line += '\n';
    if (mark !== Mark.preformattedEnd) return;
    this.isPreformatted = false;
    const code = releaseSpaces(this.#line.replace(/^\n+/, '')).trimEnd();
    if (this.#take() !== '') this.#blocks.push(codeBlock(code));
  }

  #markInTable(table: OpenTable, mark: number): void {
    const isCell = mark === Mark.cell || mark === Mark.headerCell;
    if (!isCell && mark !== Mark.row && mark !== Mark.tableEnd) {
      this.write(mark === Mark.wrap && table.inCell ? '\n' : ' ');
      return;
    }
    if (table.inCell) table.rows.at(-1)?.push(this.#take());
    else if (!isCell) this.#endLines();
    table.inCell = isCell;
    if (mark === Mark.row || table.rows.length === 0) table.rows.push([]);
    if (mark === Mark.cell && table.rows.length === 1) table.startsWithData = true;
    if (mark === Mark.tableEnd) this.#endTable(table);
  }

  #endTable({ rows, startsWithData, after }: OpenTable): void {
    const header = (startsWithData ? undefined : rows.shift()) ?? [];
    const filled = rows.filter((row) => row.some(Boolean));
    if (filled.length > 0 || header.some(Boolean)) this.#blocks.push(tableBlock(header, filled));
    this.#table = undefined;
    this.embed(after);
  }
}
