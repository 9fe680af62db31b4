import { Mark } from '../outline.ts';

const CELL_MARKS = new Map<string, number>([
  ['td', Mark.cell],
  ['th', Mark.headerCell],
  ['cell', Mark.cell],
  ['gridcell', Mark.cell],
  ['rowheader', Mark.cell],
  ['columnheader', Mark.headerCell],
]);
const WIDEST_SPAN = 100;

/** The mark that starts this element as a cell, if it is one. */
export function cellMark(element: Element, role: string | null): number | undefined {
  return CELL_MARKS.get(element.localName) ?? CELL_MARKS.get(role ?? '');
}

/** Keeps the cells of one table in their columns when some span several rows or columns. */
export class TableGrid {
  /** For each column, the last row that a cell from above reaches into. */
  readonly #takenUntil: number[] = [];
  #row = 0;
  #column = 0;
  #placed = 0;

  startRow(): void {
    this.#row++;
    this.#column = 0;
    this.#placed = 0;
  }

  /** Places a cell, and gives the number of empty cells that go before it. */
  place(cell: Element): number {
    while ((this.#takenUntil[this.#column] ?? 0) >= this.#row) this.#column++;
    const padding = this.#column - this.#placed;
    this.#placed = this.#column + 1;
    const { colSpan = 1, rowSpan = 1 } = cell.hasAttributes() ? (cell as Partial<HTMLTableCellElement>) : {};
    for (let span = Math.min(colSpan, WIDEST_SPAN); span > 0; span--)
      this.#takenUntil[this.#column++] = this.#row + rowSpan - 1;
    return padding;
  }
}
