/** A cell with more text than this is a column of the page, unless a header says otherwise. */
const LONGEST_PLAIN_CELL = 1500;

export interface CellFacts {
  isHeader: boolean;
  /** Characters of text. */
  text: number;
  /** `nothing` is a spacer or a border, and `buttons` has no words outside them. */
  holds: 'nothing' | 'buttons' | 'values' | 'code' | 'heading' | 'table';
}

export interface TableFacts {
  role: string;
  hasHeader: boolean;
  holdsTable: boolean;
  /** The page's main content or top heading is inside it. */
  holdsCore: boolean;
  /** Asked for only where the rest does not decide. */
  rows(): CellFacts[][];
}

/** Whether a table holds data, as against laying out a page or a button. */
export function isData({ role, hasHeader, holdsTable, holdsCore, ...table }: TableFacts): boolean {
  if (/presentation|none/.test(role)) return false;
  if (hasHeader && !holdsTable) return true;
  const rows = table.rows().map((cells) => cells.filter(({ holds }) => holds !== 'nothing'));
  const cells = rows.flat();
  const text = cells.reduce((sum, cell) => sum + cell.text, 0);
  // Older applications put a titled frame around a list, and the list is what has the rows.
  const hasColumnNames = rows.some((row) => row.filter(({ isHeader }) => isHeader).length > 1);
  if (!hasColumnNames && cells.some((cell) => cell.holds === 'table' && cell.text > text * 0.8)) return false;
  if (hasHeader) return true;
  if (holdsCore || rows.every((row) => row.length < 2) || cells.every(({ holds }) => holds === 'buttons')) return false;
  // One row of line numbers and code is a listing. A row for each line is a diff.
  if (rows.length === 1 && cells.some(({ holds }) => holds === 'code')) return false;
  const isPanel = (cell: CellFacts): boolean =>
    cell.text > LONGEST_PLAIN_CELL || cell.holds === 'table' || cell.holds === 'heading';
  const panels = rows.filter((row) => row.some(isPanel)).length;
  return panels === 0 || (rows.length > 3 && panels <= rows.length / 4 && cells.every((cell) => cell.text <= text / 2));
}
