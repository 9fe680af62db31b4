import type { IndexedRecord } from '../../../contract/session.ts';
import { invalidImport } from './import-text.ts';

const MAX_DEPTH = 500;

function pairsOf(items: unknown[]): unknown[][] {
  return items.flatMap((item, at) => (at % 2 === 0 ? [[item, items[at + 1]]] : []));
}

/** References name containers by the order in which they open, which `ids` counts. */
function spelledOut(value: unknown, ids = { last: 0 }, depth = 0): unknown {
  if (!Array.isArray(value)) return value;
  if (depth > MAX_DEPTH)
    throw invalidImport('An IndexedDB record is nested too deeply. Save the state without IndexedDB.');
  const id = ++ids.last;
  const items = value.slice(1).map((item) => spelledOut(item, ids, depth + 1));
  switch (value[0]) {
    case 'a':
      return { a: items, id };
    case 'o':
      return { o: pairsOf(items).map(([k, v]) => ({ k, v })), id };
    case 'm':
      return { m: { a: pairsOf(items).map((a) => ({ a })) }, id };
    case 's':
      return { s: { a: items }, id };
    default:
      throw invalidImport('An IndexedDB record is in an unknown encoding. Save the state without IndexedDB.');
  }
}

/**
 * Newer versions of Playwright encode an object as `['o', key, value, …]`, and older ones as `{ o: [{ k, v }] }`.
 * A stored session always has the older form.
 */
export function inStoredEncoding(record: IndexedRecord): IndexedRecord {
  const { keyEncoded, valueEncoded } = record;
  return {
    ...record,
    ...(keyEncoded !== undefined && { keyEncoded: spelledOut(keyEncoded) }),
    ...(valueEncoded !== undefined && { valueEncoded: spelledOut(valueEncoded) }),
  };
}
