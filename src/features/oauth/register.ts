import { countAttempt } from '../../core/identity/attempts.ts';
import type { Database } from '../../core/store/database.ts';
import { generateToken } from '../../core/vault/token.ts';
import { parseClientMetadata } from './client-metadata.ts';
import { addOAuthClient } from './clients.ts';
import { AUTH_METHODS, OAuthError } from './protocol.ts';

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
