import type { Database, Sqlite3Static, SqlValue, WasmPointer } from '@sqlite.org/sqlite-wasm';
import { readAmount } from './amounts.ts';

/** Neumaier's summation: `lost` is what rounding has taken from `total`. */
interface Sum {
  count: number;
  total: number;
  lost: number;
}

const RESULTS: Record<string, (sum: Sum) => number | null> = {
  sum: ({ count, total, lost }) => (count > 0 ? total + lost : null),
  total: ({ total, lost }) => total + lost,
  avg: ({ count, total, lost }) => (count > 0 ? (total + lost) / count : null),
};

/** Adds `number`, and replaces the sums, which in SQLite count any text as 0. */
export function addFunctions({ capi }: Sqlite3Static, db: Database): void {
  db.createFunction('number', (_, text, mark) => numberIn(text, mark), { arity: 2, deterministic: true });
  const sums = new Map<WasmPointer, Sum>();
  const keyOf = (context: WasmPointer): WasmPointer => capi.sqlite3_aggregate_context(context, 1);
  const sumOf = (context: WasmPointer): Sum => {
    const key = keyOf(context);
    if (!sums.has(key)) sums.set(key, { count: 0, total: 0, lost: 0 });
    return sums.get(key) as Sum;
  };
  for (const [name, resultOf] of Object.entries(RESULTS)) {
    // Given as a whole number, a sum would be divided as one.
    const give = (context: WasmPointer): undefined => {
      const result = resultOf(sumOf(context));
      if (result === null) capi.sqlite3_result_null(context);
      else capi.sqlite3_result_double(context, result);
    };
    db.createFunction(name, {
      arity: 1,
      xStep: (context: WasmPointer, value: SqlValue) => add(sumOf(context), value, 1, name),
      xInverse: (context, value) => add(sumOf(context), value, -1, name),
      xValue: give as () => never,
      xFinal: ((context: WasmPointer): void => {
        give(context);
        sums.delete(keyOf(context));
      }) as () => never,
    });
  }
}

function add(sum: Sum, value: SqlValue, sign: 1 | -1, name: string): void {
  if (value === null) return;
  // As text, `1.010` may be a thousand and ten.
  if (typeof value !== 'number' && !/^-?\d+(?:\.(?!\d{3}$)\d+)?$/.test(`${value}`))
    throw new Error(`${name}() met the text ${quoted(value)}`);
  const term = sign * Number(value);
  const total = sum.total + term;
  sum.lost += Math.abs(sum.total) >= Math.abs(term) ? sum.total - total + term : term - total + sum.total;
  sum.total = total;
  sum.count += sign;
}

function numberIn(text: SqlValue, mark: SqlValue): SqlValue {
  if (mark !== '.' && mark !== ',') throw new Error("number() takes the decimal mark, '.' or ','");
  const value = typeof text === 'string' ? readAmount(text)?.values[mark] : text;
  if (value === undefined) throw new Error(`number() cannot read ${quoted(text)}. Leave such rows out with WHERE`);
  return value;
}

function quoted(value: SqlValue): string {
  return JSON.stringify(`${value}`.slice(0, 30));
}
