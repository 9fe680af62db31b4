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
  /** Of the latest refresh tokens that have been replaced, as JSON. */
  spentHashes: string | null;
  /** Where the current pair was asked for from, if that is known. */
  network: string | null;
  /** With the shared part it makes the current pair, which can so be given again. */
  salt: string | null;
  /** Until then, the last refresh may be repeated from anywhere. */
  repeatUntil: string | null;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    oauthClients: OAuthClientRow;
    authorizations: AuthorizationRow;
  }
}
