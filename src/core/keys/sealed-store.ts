import type { Database } from '../store/database.ts';
import type { Keyring } from './keyring.ts';

/** The store, with the keys to its sealed values. */
export interface SealedStore {
  db: Database;
  keyring: Keyring;
}
