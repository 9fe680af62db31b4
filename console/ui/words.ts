/** "1 site", "1,200 sites". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}

/** The rows whose texts hold every word of the search, in any case. */
export function matching<Row>(
  rows: Row[],
  search: string,
  textsOf: (row: Row) => (string | null | undefined)[],
): Row[] {
  const words = search.toLowerCase().split(/\s+/);
  return rows.filter((row) => {
    const text = textsOf(row).join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** The options of a `Select` for things that have an id and a name. */
export function namesById(things: { id: string; name: string }[] = []): Record<string, string> {
  return Object.fromEntries(things.map(({ id, name }) => [id, name]));
}

/** `browser_crashed` as "Browser crashed". */
export function spelledOut(code: string): string {
  return code.replace(/[._-]/g, ' ').replace(/^./, (first) => first.toUpperCase());
}
