import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** Buttons at the end of the row. Only screen readers get the header. */
  actions?: true;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowKey(row: Row): string | number;
  /** Shown in place of a table without rows. */
  empty?: ReactNode;
  /** How many rows are drawn before "Show more". */
  step?: number;
}

/** Even a table of few columns is too wide for a phone. */
const FEWEST_COLUMNS = 5;

/** Where the columns do not fit, each row becomes a block, headed by its first cell. */
export function Table<Row>({ label, columns, rows, rowKey, empty, step = 50 }: Props<Row>): ReactNode {
  const [shown, setShown] = useState(step);
  if (rows.length === 0) return typeof empty === 'string' ? <p className="table-foot muted">{empty}</p> : empty;
  return (
    <>
      <div className="table-frame" style={{ fontSize: `${Math.max(columns.length, FEWEST_COLUMNS)}rem` }}>
        <table className="table" aria-label={label}>
          <thead>
            <tr>
              {columns.map(({ header, actions }) => (
                <th key={header} scope="col">
                  <span className={actions && 'visually-hidden'}>{header}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, shown).map((row) => (
              <tr key={rowKey(row)}>
                {columns.map(({ header, cell, actions }) => (
                  <td key={header} data-label={header} className={actions && 'actions'}>
                    <div>{cell(row)}</div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > shown && (
        <div className="table-foot">
          <span className="muted">
            {shown.toLocaleString()} of {rows.length.toLocaleString()}
          </span>
          <Button small onClick={() => setShown(shown * 2)}>
            Show more
          </Button>
        </div>
      )}
    </>
  );
}
