export interface MemberRow {
  id: string;
  workspaceId: string;
  name: string;
  role: 'admin' | 'member';
  /** Owns the installation. */
  owner: 0 | 1;
  createdAt: string;
}

/** A member's own token, or with `agentId` an agent's token that acts for that member. */
export interface TokenRow {
  id: string;
  hash: string;
  memberId: string;
  agentId: string | null;
  name: string;
  createdAt: string;
  expiresAt: string | null;
}

export interface MemberTables {
  members: MemberRow;
  tokens: TokenRow;
}
