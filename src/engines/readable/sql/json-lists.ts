import { isObject, tryJson } from '../formats/json-value.ts';
import type { Value } from './columns.ts';

export type JsonRecord = Map<string, Value | boolean>;

/** Parts the keys of a path, so that `customer.id` stays apart from `customer_id`. */
const NESTED = '\0';
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/** The lists of a JSON or JSON Lines document, by their paths. A list inside a record stays JSON, in its cell. */
export function listsIn(lines: string[]): Map<string, JsonRecord[]> {
  const lists = new Map<string, JsonRecord[]>();
  const visit = (value: unknown, path: string): void => {
    if (Array.isArray(value)) lists.set(path, value.map(recordOf));
    else if (isById(value))
      lists.set(
        path,
        Object.entries(value).map(([key, part]) => recordOf({ key, ...part })),
      );
    else if (isObject(value)) for (const [key, part] of Object.entries(value)) visit(part, joined(path, key));
  };
  visit(parse(lines), '');
  return lists;
}

/** `customer_id` for `id` inside `customer`, or `customer.id` where one of the others has that name itself. */
export function nameOfPath(path: string, others: ReadonlySet<string> = new Set()): string {
  const name = path.replaceAll(NESTED, '_');
  return others.has(name) ? path.replaceAll(NESTED, '.') : name;
}

/** Ids that are too long for a double stay text. */
function parse(lines: string[]): unknown {
  const exact = lines.map((line) => line.replace(TOKEN, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token)));
  const asLines = (): string => `[${exact.join('\n').replace(/(?<=[^,[{])\n(?=[^\s\]}])/g, ',')}]`;
  return tryJson(exact.join('\n')) ?? tryJson(asLines());
}

/** An object of nothing but objects that have a field in common. */
function isById(value: unknown): value is Record<string, object> {
  const parts = isObject(value) ? Object.values(value) : [];
  if (parts.length < 2 || !parts.every(isObject)) return false;
  const isShared = ([key, part]: [string, unknown]): boolean =>
    !Array.isArray(part) && parts.every((one) => key in one);
  return Object.entries(parts[0] as object).some(isShared);
}

function recordOf(item: unknown): JsonRecord {
  const record: JsonRecord = new Map();
  const add = (value: unknown, path: string): void => {
    if (isObject(value)) for (const [key, part] of Object.entries(value)) add(part, joined(path, key));
    else if (Array.isArray(value)) record.set(path, JSON.stringify(value));
    else record.set(path || 'value', value as Value | boolean);
  };
  add(Array.isArray(item) ? Object.fromEntries(item.map((part, at) => [`c${at + 1}`, part])) : item, '');
  return record;
}

function joined(path: string, key: string): string {
  return path ? `${path}${NESTED}${key}` : key;
}
