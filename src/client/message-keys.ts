/** 128 random bits. `randomUUID` is missing on a page that is served without HTTPS. */
export function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** A message whose sending failed may have arrived. Sent again it has the same key, so that it counts once. */
export class MessageKeys {
  #unconfirmed: { text: string; key: string } | undefined;

  async send<Result>(text: string, post: (key: string) => Promise<Result>): Promise<Result> {
    if (this.#unconfirmed?.text !== text.trim()) this.#unconfirmed = { text: text.trim(), key: randomKey() };
    const result = await post(this.#unconfirmed.key);
    this.#unconfirmed = undefined;
    return result;
  }
}
