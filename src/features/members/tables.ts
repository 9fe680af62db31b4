/** Someone who can sign in, as a member of one or more workspaces. The owner starts with no address or password. */
export interface PersonRow {
  id: string;
  email: string | null;
  passwordHash: string | null;
}

export interface MemberRow {
  id: string;
  workspaceId: string;
  personId: string;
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
  kind: 'console' | 'key' | 'agent' | 'oauth';
  memberId: string;
  agentId: string | null;
  name: string;
  createdAt: string;
  expiresAt: string | null;
  /** When an OAuth client must swap the secret for a new one. The row, and so its run, lasts until `expiresAt`. */
  renewAt: string | null;
  usedAt: string | null;
}

/** A link that works once. It goes when its maker or its member does. */
export interface LinkRow {
  id: string;
  workspaceId: string;
  hash: string;
  kind: 'invitation' | 'sign_in' | 'reset';
  makerId: string;
  /** Whom it signs in; null for an invitation. */
  memberId: string | null;
  name: string | null;
  role: MemberRow['role'];
  expiresAt: string;
}

/** How often something has been tried in one window of time. `id` is a hash of what is counted. */
export interface AttemptRow {
  id: string;
  count: number;
  until: string;
}

/** A client that registered itself. */
export interface OAuthClientRow {
  id: string;
  name: string;
  redirectUris: string;
  secretHash: string | null;
  /** Null until a member has allowed it. Only such clients make room for newer ones. */
  allowedAt: string | null;
  createdAt: string;
}

/** A member's consent to one OAuth client. `id` is that of its row in `tokens`. */
export interface AuthorizationRow {
  id: string;
  clientId: string;
  redirectUri: string;
  challenge: string;
  codeHash: string;
  /** Of the part that all its refresh tokens share, by which an old one is known. Null until the code is used. */
  familyHash: string | null;
  refreshHash: string | null;
  /** Turned the last refresh token into the current pair, which can so be given again until `repeatUntil`. */
  salt: string | null;
  repeatUntil: string | null;
}

export interface MemberTables {
  people: PersonRow;
  members: MemberRow;
  tokens: TokenRow;
  links: LinkRow;
  attempts: AttemptRow;
  oauthClients: OAuthClientRow;
  authorizations: AuthorizationRow;
}
