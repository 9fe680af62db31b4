const KEPT = 200;

/** What has happened since it was last taken. A page that never stops cannot fill the memory: the oldest goes. */
export class Recent<Item> {
  readonly #items: Item[] = [];

  add(item: Item): void {
    if (this.#items.push(item) > KEPT) this.#items.shift();
  }

  take(): Item[] {
    return this.#items.splice(0);
  }
}
