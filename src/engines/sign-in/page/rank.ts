/** The first item with the highest rating, if that reaches `least`. */
export function best<T>(items: Iterable<T>, rate: (item: T) => number, least = -Infinity): T | undefined {
  let winner: { item: T; rating: number } | undefined;
  for (const item of items) {
    const rating = rate(item);
    if (rating >= least && (!winner || rating > winner.rating)) winner = { item, rating };
  }
  return winner?.item;
}
