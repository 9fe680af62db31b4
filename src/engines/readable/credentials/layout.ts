import { labelAtEnd, namesOtherValue } from './labels.ts';

const LONGEST_HEADER = 60;
const MAY_HOLD_VALUE = /\S{12}/;
const SPACE = 0x20;
/** A tag's edge is a gap after a label and before a button's word. Elsewhere it may split a key. */
const LABEL_END = /(?:key|token|secret|password|codes?)$/i;
const WORD_START = /^(?:[A-Z][a-z]{2,}|copy|show|COPY|SHOW)(?:\s|$)/;

interface Table {
  /** Those of its column heads that say what their values are, by column. */
  heads: (string | undefined)[];
  /** The texts of the row being written, each with the place of its first part. */
  cells: { from: number; isHead: boolean }[];
}

/**
 * Writes a page as `labelledCredentials` reads it, with each label next to its value. A GET, a snapshot and a
 * screenshot each have their own form of a page, and agree on its credentials by going through this one.
 */
export class Layout {
  readonly #parts: string[] = [];
  /** Labels that are not before their values on the page, each with its value. */
  readonly #pairs: string[] = [];
  readonly #tables: Table[] = [];
  #last = '\n';

  /** @param keepsLines Its white space is as a person sees it. */
  text(given: string, keepsLines = true): void {
    const text = keepsLines ? given : given.replace(/\s+/g, ' ');
    if (text === '' || (text === ' ' && (this.#last === '\n' || this.#last === '# '))) return;
    const touches = text.charCodeAt(0) > SPACE && this.#last.charCodeAt(this.#last.length - 1) > SPACE;
    const isApart = touches && (WORD_START.test(text) || LABEL_END.test(this.#last.slice(-8)));
    this.#push(isApart ? ` ${text}` : text);
  }

  /** Words that are in no text: a picture's or a whole value, but not an icon's, which would part a label from its value. */
  aside(words: string): void {
    if (MAY_HOLD_VALUE.test(words)) this.#push(` ${words} `);
    else this.gap();
  }

  gap(): void {
    if (this.#last !== '\n') this.#push(' ');
  }

  line(): void {
    if (this.#last !== '\n' && this.#last !== '# ') this.#push('\n');
  }

  heading(): void {
    this.line();
    this.#push('# ');
  }

  /** @param names Whatever names it: its label, its placeholder, and the name under which a form sends it. */
  field(names: (string | undefined)[], value: string): void {
    if (value === '') return;
    const isOther = names.some((name) => name && namesOtherValue(name));
    this.line();
    this.#push(isOther ? `id: ${value}` : value);
    this.line();
    for (const name of names) if (name && labelAtEnd(name)) this.#pairs.push(`${name}:\n${value}`);
  }

  table(): void {
    this.line();
    this.#tables.push({ heads: [], cells: [] });
  }

  row(): void {
    const table = this.#tables.at(-1);
    if (!table?.cells.length) return;
    const { cells } = table;
    table.cells = [];
    if (cells.length > 1 && cells.filter(({ isHead }) => isHead).length * 2 > cells.length) {
      const texts = cells.map(({ from }, column) =>
        this.#parts
          .slice(from, cells[column + 1]?.from)
          .join('')
          .trim(),
      );
      table.heads = texts.map((head) =>
        head.length <= LONGEST_HEADER && (labelAtEnd(head) || namesOtherValue(head)) ? head : undefined,
      );
    }
    this.#parts.push('\v');
    this.#push('\n');
  }

  cell(isHead: boolean): void {
    this.line();
    const table = this.#tables.at(-1);
    if (!table) return;
    const head = table.heads[table.cells.length];
    table.cells.push({ from: this.#parts.length, isHead });
    if (head && !isHead) this.#push(`${head}: `);
  }

  tableEnd(): void {
    this.row();
    this.#tables.pop();
  }

  toString(): string {
    return [this.#parts.join(''), ...this.#pairs].join('\v\n# \n');
  }

  #push(part: string): void {
    this.#parts.push(part);
    this.#last = part;
  }
}
