import { KeyporterError } from '../../contract/errors.ts';
import { exportKey, importKey, type Key, type MasterSource } from '../vault/key.ts';
import { type Binding, keyIdOf, seal, unseal } from '../vault/seal.ts';

/** The master keys that this process has read. It holds more than one only during a rotation. */
export class MasterKeys {
  readonly source: MasterSource;
  readonly #held = new Map<string, Key>();
  #reading: Promise<Key[]> | undefined;

  constructor(source: MasterSource) {
    this.source = source;
  }

  get heldIds(): string[] {
    return [...this.#held.keys()];
  }

  /** What the source gives now. Callers that come together share one run of a key command. */
  async read(): Promise<[first: Key, ...Key[]]> {
    this.#reading ??= this.source.read().finally(() => {
      this.#reading = undefined;
    });
    const keys = await this.#reading;
    for (const key of keys) this.#held.set(key.id, key);
    return keys as [Key];
  }

  /** The master key that a wrapped key is under. Another node may have rotated it, so the source is asked again. */
  async keyFor(wrapped: string): Promise<Key> {
    const id = keyIdOf(wrapped);
    const key = this.#held.get(id) ?? (await this.read()).find((offered) => offered.id === id);
    if (key) return key;
    throw new KeyporterError(
      'master_key_wrong',
      `This data needs the master key ${id}, which ${this.source.name} does not give, and nothing was changed. ` +
        'Put that key back there, or give it as KEYPORTER_MASTER_KEY or KEYPORTER_MASTER_KEY_FILE.',
    );
  }

  async unwrap(binding: Binding, wrapped: string): Promise<Key> {
    return importKey(binding.rowId, unseal(await this.keyFor(wrapped), binding, wrapped));
  }

  keepOnly(keyId: string): void {
    for (const id of this.heldIds) if (id !== keyId) this.#held.delete(id);
  }
}

export function wrap(master: Key, binding: Binding, key: Key): string {
  return seal(master, binding, exportKey(key));
}
