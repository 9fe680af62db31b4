import type { IndexedDatabase } from '../../../contract/session.ts';

/**
 * Cuts lists down, in place, to a total length of JSON. Each list gets a fair share and keeps its shortest items, so a
 * token outlasts the cache that lies beside it or in another list. Gives the lists that were cut.
 */
export function fit(lists: unknown[][], budget: number): Set<unknown[]> {
  const measured = lists.map((list) => {
    const lengths = list.map((item) => JSON.stringify(item).length + 1);
    return { list, lengths, total: lengths.reduce((sum, length) => sum + length, 0) };
  });
  const cut = new Set<unknown[]>();
  let left = budget;
  for (const [place, { list, lengths, total }] of measured.sort((a, b) => a.total - b.total).entries()) {
    const share = left / (measured.length - place);
    left -= Math.min(total, share);
    if (total <= share) continue;
    keepShortest(list, lengths, share);
    cut.add(list);
  }
  return cut;
}

function keepShortest(list: unknown[], lengths: number[], budget: number): void {
  const kept = new Set<number>();
  let left = budget;
  for (const [place, length] of [...lengths.entries()].sort((a, b) => a[1] - b[1])) {
    left -= length;
    if (left >= 0) kept.add(place);
  }
  for (const [place, item] of list.splice(0).entries()) if (kept.has(place)) list.push(item);
}

/** Gives the databases, each marked if any of its stores was cut. */
export function marked(databases: IndexedDatabase[], cut: Set<unknown[]>): IndexedDatabase[] {
  return databases.map((each) =>
    each.stores.some(({ records }) => cut.has(records)) ? { ...each, partial: true } : each,
  );
}

export function recordLists(databases: IndexedDatabase[]): unknown[][] {
  return databases.flatMap(({ stores }) => stores.map(({ records }) => records));
}
