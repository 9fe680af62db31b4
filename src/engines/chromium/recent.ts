const KEPT = 200;

/** What has happened since it was last taken. A page that never stops cannot fill the memory: the oldest goes. */
export class Recent<Item> {
  onAdd: ((item: Item) => void) | undefined;
  readonly #items: Item[] = [];

  add(item: Item): void {
    this.onAdd?.(item);
    if (this.#items.push(item) > KEPT) this.#items.shift();
  }

  take(): Item[] {
    return this.#items.splice(0);
  }
}
