/** The one row that shows which master key is in use. Whoever wraps a key locks it first. */
export interface VaultRow {
  id: 'audit';
  /** The key that signs the audit log, sealed under the master key. */
  sealed: string;
  /** When a rotation last asked every node to read its master keys again. */
  askedAt: string | null;
}

/** Which master keys a running node has, so that no rotation locks it out. */
export interface KeyHolderRow {
  id: string;
  keyIds: string;
  aliveUntil: string;
}

/** Vouches for some audit rows of one workspace, and for the link before it. It outlives the workspace. */
export interface AuditLinkRow {
  position: number;
  workspaceId: string;
  firstId: number;
  lastId: number;
  count: number;
  /** Of the rows' ids and marks. */
  digest: string;
  signature: string;
}

export interface OperationTables {
  vault: VaultRow;
  keyHolders: KeyHolderRow;
  auditLinks: AuditLinkRow;
}
