import type { Database } from '../store/database.ts';
import type { VaultRow } from '../store/tables.ts';
import type { Binding } from '../vault/seal.ts';

export const VAULT_BINDING: Binding = { workspaceId: '', purpose: 'vault', rowId: 'audit' };

export function readVault(db: Database): Promise<VaultRow> {
  return db.selectFrom('vault').selectAll().executeTakeFirstOrThrow();
}

/** Keeps every other node from wrapping a key or extending the audit chain until this transaction ends. */
export function lockVault(tx: Database): Promise<VaultRow> {
  return tx.updateTable('vault').set({ id: 'audit' }).returningAll().executeTakeFirstOrThrow();
}
