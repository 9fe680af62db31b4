/**
 * The ids for an `in` list that is asked for again and again. Each length is a statement of its own, which SQLite's
 * adapter keeps prepared, so the last id is repeated up to a power of two.
 */
export function idList(ids: readonly string[]): string[] {
  const length = 2 ** Math.ceil(Math.log2(ids.length));
  return Array.from({ length }, (_, index) => ids[Math.min(index, ids.length - 1)] as string);
}
