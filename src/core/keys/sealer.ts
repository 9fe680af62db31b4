import type { Secret } from '../../contract/secret.ts';
import type { Database } from '../store/database.ts';
import type { RowKey, SealedRow, SealedTable } from '../store/tables.ts';
import type { Keyring } from './keyring.ts';

/** Seals and opens the values of some tables, and of no other. */
export class Sealer<in Table extends SealedTable> {
  readonly #keyring: Keyring;
  readonly #db: Database;
  readonly #tables: readonly SealedTable[];

  constructor(keyring: Keyring, db: Database, tables: readonly Table[]) {
    this.#keyring = keyring;
    this.#db = db;
    this.#tables = tables;
  }

  /** The same, for use inside a transaction. */
  in(tx: Database): Sealer<Table> {
    return new Sealer(this.#keyring, tx, this.#tables);
  }

  async seal(table: Table, place: RowKey, value: Secret<unknown>): Promise<string> {
    return this.#keyring.seal(this.#own(table), place, value, this.#db);
  }

  async unseal<T>(table: Table, row: SealedRow): Promise<Secret<T>> {
    return this.#keyring.unseal(this.#own(table), row, this.#db);
  }

  #own(table: SealedTable): SealedTable {
    if (this.#tables.includes(table)) return table;
    throw new Error(`This sealer is not for the table ${table}.`);
  }
}
