import type { Secret } from '../../contract/secret.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import { type Database, findRow, insertRow } from '../../core/store/database.ts';
import { generateToken, hashToken } from '../../core/vault/token.ts';
import { parseClientMetadata } from './client-metadata.ts';
import { AUTH_METHODS, OAuthError } from './protocol.ts';

/** Anyone may register, so only this many clients are kept that no member has allowed yet. */
export const MOST_WAITING_CLIENTS = 1000;

export interface OAuthClient {
  id: string;
  name: string;
  redirectUris: string[];
  secretHash: string | null;
}

/** @returns The client's id. */
export async function addOAuthClient(
  db: Database,
  name: string,
  redirectUris: string[],
  secret: Secret | undefined,
): Promise<string> {
  const id = newId('client');
  const newest = db
    .selectFrom('oauthClients')
    .select('id')
    .where('allowedAt', 'is', null)
    .orderBy('createdAt', 'desc')
    .limit(MOST_WAITING_CLIENTS - 1);
  await db.deleteFrom('oauthClients').where('allowedAt', 'is', null).where('id', 'not in', newest).execute();
  const secretHash = secret ? hashToken(secret) : null;
  const client = { id, name, redirectUris: JSON.stringify(redirectUris), secretHash };
  await insertRow(db, 'oauthClients', { ...client, createdAt: timestamp() });
  return id;
}

export async function findOAuthClient(db: Database, id: string): Promise<OAuthClient | undefined> {
  const row = await findRow(db, 'oauthClients', { id });
  return row && { ...row, redirectUris: JSON.parse(row.redirectUris) };
}

/** Dynamic client registration (RFC 7591). It gives no access: that takes a member's consent. */
export async function registerClient(db: Database, body: Uint8Array, from: string): Promise<object> {
  const metadata = parseClientMetadata(body);
  if (!metadata) throw new OAuthError('invalid_client_metadata', 'Send JSON with 1 to 20 redirect_uris.');
  const { client_name, redirect_uris, token_endpoint_auth_method: asked } = metadata;
  if (redirect_uris.length === 0) {
    throw new OAuthError(
      'invalid_redirect_uri',
      'A redirect URI must be https://, or http:// on loopback, with no fragment.',
    );
  }
  await countAttempt(db, [100, 'registrations', from]);
  // The reply says which method the client got, as RFC 7591 allows.
  const method = AUTH_METHODS.find((known) => known === asked) ?? 'none';
  const secret = method === 'none' ? undefined : generateToken();
  return {
    client_id: await addOAuthClient(db, client_name, redirect_uris, secret),
    client_id_issued_at: Math.floor(Date.now() / 1000),
    ...(secret && { client_secret: secret.reveal(), client_secret_expires_at: 0 }),
    client_name,
    redirect_uris,
    token_endpoint_auth_method: method,
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
  };
}
