import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../contract/errors.ts';
import type { Address } from './masked-links.ts';
import type { Run } from './runs/run.ts';

export const LINKS_ARE_HANDLES =
  'A link such as link123456 works as `url`, and is given once. mode "full" has the addresses.';

const HANDLE = /^link\d{6,}$/;
const KEPT = { characters: 32 * 2 ** 20, hours: 24 };
const OVERHEAD = 200;

/**
 * Short names for the links of a result with many pages. A name is made from its address, so that one which is no
 * longer known does not come to mean another page.
 */
export class LinkHandles {
  readonly #kept = new LRUCache<string, Address>({
    maxSize: KEPT.characters,
    sizeCalculation: ({ url }) => OVERHEAD + url.length,
    ttl: KEPT.hours * 3_600_000,
  });

  nameFor(run: Run, address: Address): string {
    const digits = BigInt(`0x${hash('sha256', `${address.site} ${address.url}`)}`).toString();
    for (let length = 6; ; length += 3) {
      const name = `link${digits.slice(-length)}`;
      const { url, site } = this.#kept.get(`${run.reader} ${name}`) ?? address;
      if (url !== address.url || site !== address.site) continue;
      this.#kept.set(`${run.reader} ${name}`, address);
      return name;
    }
  }

  /** What a name stands for. Any other address is given back as it is. */
  follow(run: Run, asked: Address): Address {
    const name = asked.url.trim();
    const address = HANDLE.test(name) ? this.#kept.get(`${run.reader} ${name}`) : asked;
    if (address) return address;
    throw new KeyporterError(
      'invalid_url',
      `${name} is not known here, or no longer. Read the page that has it again.`,
    );
  }
}
